// The paper's tokens, which differ between its two corpora.
local corpus = import '../corpus.libsonnet';

if corpus.name == 'switchboard' then 'wordpunct' else 'paper'
