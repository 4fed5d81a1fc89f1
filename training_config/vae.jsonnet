// The recommended stage 1. docs/configs.md explains every key.
local corpus = import 'corpus.libsonnet';
local hidden_dim = corpus.sized(128, 256, 384, 512);

(import 'base.libsonnet') {
  reader+:: { unit: 'utterances' },
  vocabulary: { min_count: { tokens: corpus.sized(1, 1, 1, 2) }, max_vocab_size: 30000 },
  model: {
    type: 'sentence_vae',
    // Add `pretrained_file: 'glove.txt'` to start from word vectors.
    embedding: { embedding_dim: corpus.sized(64, 128, 192, 300) },
    encoder: { hidden_dim: hidden_dim },
    latent_dim: corpus.sized(16, 32, 48, 64),
    decoder: { hidden_dim: hidden_dim, word_dropout: 0.25, cutoffs: [2000, 6000] },
    kl_weight: { final: 0.5, steps: corpus.sized(500, 800, 1500, 3000) },
    max_length: 40,
  },
  data_loader+: { group_by_length: true },
  trainer+: {
    num_epochs: corpus.sized(80, 40, 20, 12),
    optimizer+: { lr: 2e-3, weight_decay: 0.05 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 50 },
    grad_norm: 5,
    validation_metric: '-objective',
  },
}
