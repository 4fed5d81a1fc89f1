// Stage 1 on distilgpt2, with the corpus's own words as its tokens. docs/configs.md explains every key.
local corpus = import '../corpus.libsonnet';

(import '../base.libsonnet') {
  reader+:: { unit: 'passages' },
  vocabulary: { min_count: { tokens: corpus.sized(1, 1, 1, 2) }, max_vocab_size: 16000 },
  model: {
    type: 'pretrained_vae',
    pretrained_file: 'distilbert/distilgpt2',
    decoder: { dim: 768, heads: 12, layers: 6, frozen_layers: 2 },
    encoder: { hidden_dim: 384 },
    latent_dim: 32,
    kl_weight: { type: 'linear', final: 1, steps: 100 },
    free_nats: 12,
    max_length: 40,
  },
  data_loader+: { batch_size: corpus.sized(2, 4, 6, 10) },
  validation_data_loader+: { batch_size: 16 },
  trainer+: {
    num_epochs: corpus.sized(10, 6, 3, 2),
    optimizer+: {
      lr: 3e-4,
      betas: [0.9, 0.98],
      weight_decay: 0.01,
      parameter_groups: [[['encoder', 'conditions'], { lr: 1e-3 }]],
    },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 30 },
    grad_norm: 50,
    validation_metric: '+batches_trained',
  },
}
