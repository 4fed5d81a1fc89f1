// What the neural baselines share: the paper's tokens on its corpora, and one stopping rule.
local corpus = import '../corpus.libsonnet';

(import '../base.libsonnet') {
  // A published size, scaled down for a smaller corpus.
  dim(published):: std.ceil(published / corpus.sized(5, 3, 1.5, 1)),
  // The batches over which a weight is annealed.
  annealing:: { type: 'linear', final: 1, steps: corpus.sized(500, 1000, 2000, 4000) },

  reader+:: { cleaning: import '../paper/cleaning.libsonnet' },
  vocabulary: { max_vocab_size: if corpus.name == 'switchboard' then 10000 else 30000 },
  model: {
    embedding: { embedding_dim: $.dim(300) },
    encoder: { hidden_dim: $.dim(512) },
    decoder: { hidden_dim: $.dim(512), cutoffs: [2000, 6000] },
    validation_contexts: 2048,
  },
  data_loader+: { group_by_length: true },
  trainer+: {
    num_epochs: corpus.sized(60, 40, 30, 30),
    patience: corpus.sized(20, 10, 6, 6),
    grad_norm: 5,
    validation_metric: '-perplexity',
  },
}
