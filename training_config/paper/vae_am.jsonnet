// VAE-AM: the adversarial loss plus the mean squared error.
(import '../stage_two.libsonnet') {
  reader+:: { cleaning: import 'cleaning.libsonnet' },
  model+: {
    type: 'latent_cgan',
    generator: { hidden_dims: [256] },
    discriminator: { hidden_dims: [256] },
    mse_weight: 2,
  },
  trainer+: { num_epochs: 12, patience: 4 },
}
