// Stage 2, from scratch. docs/configs.md explains every key.
local corpus = import 'corpus.libsonnet';
local hidden_dim = corpus.sized(128, 256, 256, 512);

(import 'stage_two.libsonnet') {
  reader+:: { max_turns: 6 },
  model+: {
    type: 'topic_cgan',
    topics: { dim: corpus.sized(16, 64, 96, 128) },
    generator: { hidden_dims: [hidden_dim, hidden_dim], batch_norm: false },
    discriminator: { hidden_dim: hidden_dim, dim: 64 },
    adversarial_weight: 0.1,
    code_guidance: 1.3,
    keyword_guidance: 1,
    ranker: {
      candidates: 6,
      match_weight: 1,
      topic_weight: 1.5,
      fluency_weight: 2,
      length_weight: -1.5,
      redundancy_weight: 5,
    },
    replies: { diversity: 0.8, max_length: 40 },
  },
  data_loader+: { batch_size: corpus.sized(16, 32, 128, 256) },
  trainer+: {
    num_epochs: corpus.sized(30, 20, 10, 6),
    optimizer+: { lr: 1e-3, weight_decay: 0.1, parameter_groups: [[['topics'], { lr: 3e-3 }]] },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 20 },
    // The held-out log-likelihoods of the generator, the topic model and the discriminator.
    validation_metric: ['-loss', '+word_gain', '-mismatch_loss'],
  },
}
