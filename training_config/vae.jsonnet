// Stage 1, from scratch. docs/configs.md explains every key.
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
    decoder: {
      hidden_dim: hidden_dim,
      word_dropout: corpus.sized(0.1, 0.2, 0.25, 0.25),
      cutoffs: [2000, 6000],
    },
    kl_weight: {
      final: corpus.sized(0.3, 0.35, 0.4, 0.5),
      steps: corpus.sized(2000, 1500, 2000, 3000),
    },
    max_length: 40,
  },
  data_loader+: { group_by_length: true },
  trainer+: {
    num_epochs: corpus.sized(120, 40, 20, 12),
    optimizer+: { lr: corpus.sized(8e-3, 4e-3, 4e-3, 2e-3), weight_decay: 0.05 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 50 },
    grad_norm: 5,
    // On a smaller corpus the validation loss is lowest long before the decoder can write a
    // sentence, so the last epoch is kept.
    validation_metric: if corpus.size == 'large' then '-objective' else '+batches_trained',
  },
}
