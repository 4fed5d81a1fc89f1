// The corpus that the DIALOG_* variables choose. Their defaults are in dialog_latent/settings.py.
local data = std.extVar('DIALOG_DATA');
local given = std.extVar('DIALOG_CORPUS');
local name = if given != '' then given else if data != '' then 'custom' else 'sample';
local size = std.extVar('DIALOG_SIZE');
local variables = {
  columns: std.extVar('DIALOG_COLUMNS'),
  encoding: std.extVar('DIALOG_ENCODING'),
  reply_as: std.extVar('DIALOG_REPLY_AS'),
};

assert std.member(['sample', 'dailydialog', 'switchboard', 'custom'], name) :
       'DIALOG_CORPUS must be sample, dailydialog, switchboard or custom, not ' + name;
assert name != 'sample' || data == '' : 'DIALOG_CORPUS=sample would ignore DIALOG_DATA: unset one';
assert name != 'custom' || data != '' : 'DIALOG_CORPUS=custom needs DIALOG_DATA';
assert std.member(['', 'tiny', 'small', 'medium', 'large'], size) :
       'DIALOG_SIZE must be tiny, small, medium or large, not ' + size;

{
  name: name,
  size: if size != '' then size else if name == 'sample' then 'small' else 'large',
  // The reader's keys that say how to read the files. Only those that are set appear.
  options: {
    [key]: variables[key]
    for key in std.objectFields(variables)
    if variables[key] != ''
  },
  path(split): data + '#' + split,
  // One of four values, for a corpus of that size.
  sized(tiny, small, medium, large):
    { tiny: tiny, small: small, medium: medium, large: large }[self.size],
}
