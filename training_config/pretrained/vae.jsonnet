// Stage 1 on a pretrained language model. docs/pretrained.md explains every key.
local base = import 'base.libsonnet';

(import '../base.libsonnet') {
  reader+:: { unit: 'passages' } + base.pieces(base.name),
  model: {
    type: 'lm_vae',
    pretrained_file: base.name,
    decoder: { adapter_rank: 16, frozen_share: 0.5, heading: base.heading },
    tilt: { hidden_dim: 128, choices: 32 },
    latent_dim: 32,
    kl_weight: { type: 'linear', final: 0.5, steps: 1 },
    max_length: 40,
    validation_passages: 8,
  },
  data_loader+: { batch_size: 2 },
  validation_data_loader+: { batch_size: 4 },
  trainer+: {
    num_epochs: 2,
    minutes: 30,
    time_share: 0.88,
    optimizer+: { lr: 1.5e-3, betas: [0.9, 0.98] },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 10 },
    grad_norm: 20,
    validation_metric: '-lm_nll',
  },
}
