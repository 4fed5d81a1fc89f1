// The conditional VAE. A bow_weight of 0 leaves out the bag-of-words loss.
(import 'hierarchical.libsonnet') {
  model+: {
    type: 'cvae',
    latent: { dim: $.dim(200), hidden_dim: $.dim(400) },
    kl_weight: $.annealing,
    bow_weight: 1,
  },
}
