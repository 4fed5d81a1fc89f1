// The paper's tokens, which differ between its two corpora, and would ruin most other text.
local corpus = import '../corpus.libsonnet';

if corpus.name == 'dailydialog' then 'paper'
else if corpus.name == 'switchboard' then 'wordpunct'
else 'readable'
