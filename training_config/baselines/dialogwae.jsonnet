// The conditional Wasserstein autoencoder.
(import 'hierarchical.libsonnet') {
  model+: { type: 'dialogwae', context_dim: $.dim(300), latent_dim: $.dim(200), penalty_weight: 10 },
  data_loader+: { players: ['autoencoder', 'generator'] + ['critic' for _ in std.range(1, 5)] },
  trainer+: {
    optimizer+: { parameter_groups: [[['^(module.)?(prior|critic)'], { lr: 2e-4, betas: [0.5, 0.9] }]] },
  },
}
