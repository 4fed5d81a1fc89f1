// DialogWAE with a Gaussian mixture prior.
local corpus = import '../corpus.libsonnet';

(import 'dialogwae.jsonnet') {
  model+: { components: if corpus.name == 'switchboard' then 3 else 5 },
}
