// What the configs on a pretrained language model share. DIALOG_BASE is its hub name or folder.
local given = std.extVar('DIALOG_BASE');

{
  name: if given != '' then given else 'HuggingFaceTB/SmolLM2-360M-Instruct',
  heading: 'A conversation between two people:',
  pieces(source):: { tokenization: { type: 'pieces', pretrained_file: source } },
}
