// Stage 1 as in the paper's Appendix A. Smaller corpora get smaller models and schedules.
local corpus = import '../corpus.libsonnet';
local hidden_dim = corpus.sized(128, 192, 320, 512);

(import '../base.libsonnet') {
  reader+:: { unit: 'utterances', cleaning: import 'cleaning.libsonnet' },
  vocabulary: { max_vocab_size: if corpus.name == 'switchboard' then 10000 else 30000 },
  model: {
    type: 'sentence_vae',
    // Add `pretrained_file: 'glove.txt'` to start from word vectors.
    embedding: { embedding_dim: corpus.sized(64, 96, 192, 300) },
    encoder: { hidden_dim: hidden_dim },
    latent_dim: corpus.sized(32, 32, 64, 128),
    decoder: { hidden_dim: hidden_dim, word_dropout: 0.5 },
    kl_weight: { final: 0.15, steps: corpus.sized(500, 1000, 2500, 4500) },
  },
  data_loader+: { group_by_length: true },
  trainer+: {
    num_epochs: corpus.sized(60, 30, 15, if corpus.name == 'switchboard' then 5 else 10),
    grad_norm: 5,
    validation_metric: '-objective',
  },
}
