// What every second stage shares.
(import 'base.libsonnet') {
  vocabulary: { type: 'empty' },  // It comes with stage 1.
  model: { pretrained_file: std.extVar('DIALOG_VAE'), replies: {}, validation_contexts: 2048 },
  data_loader+: { players: ['discriminator', 'generator'] },
  trainer+: { validation_metric: '-perplexity' },
}
