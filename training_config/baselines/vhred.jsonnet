// HRED with a latent code for each turn.
(import 'hierarchical.libsonnet') {
  model+: {
    type: 'vhred',
    latent: { dim: $.dim(100), hidden_dim: $.dim(400) },
    kl_weight: $.annealing,
    decoder+: { word_dropout: 0.25 },
  },
}
