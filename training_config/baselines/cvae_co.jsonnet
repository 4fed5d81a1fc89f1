// The collaborative conditional VAE.
(import 'hierarchical.libsonnet') {
  model+: {
    type: 'cvae_co',
    code_dim: $.dim(400),
    latent: { dim: $.dim(200), hidden_dim: $.dim(400) },
    handover: $.annealing,
  },
  data_loader+: { players: ['cvae', 'autoencoder'] },
}
