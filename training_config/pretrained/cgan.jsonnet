// Stage 2 for pretrained/vae. docs/pretrained.md explains every key.
local base = import 'base.libsonnet';

(import '../stage_two.libsonnet') {
  reader+:: { max_turns: 12 } + base.pieces(std.extVar('DIALOG_VAE')),
  model+: {
    type: 'lm_cgan',
    generator: { hidden_dims: [128], batch_norm: false },
    discriminator: { hidden_dim: 128, dim: 32 },
    adversarial_weight: 0.1,
    plausibility: 0.05,
    ranker: {},
    replies: { diversity: 1.3, max_length: 40 },
    likelihood_samples: 64,
    validation_contexts: 4,
  },
  data_loader+: { batch_size: 24, group_by_dialog: true },
  validation_data_loader+: { batch_size: 4 },
  trainer+: {
    num_epochs: 1,
    minutes: 5,
    test_contexts: 200,
    optimizer+: { lr: 1e-3, weight_decay: 0.1 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 10 },
  },
}
