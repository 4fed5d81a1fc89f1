// What every config shares. A config sets the hidden field `reader`, the model and the schedule.
local corpus = import 'corpus.libsonnet';

{
  reader:: { type: corpus.name, unit: 'pairs', cleaning: 'readable' } + corpus.options,
  dataset_reader: $.reader,
  validation_dataset_reader: $.reader { held_out: true },
  train_data_path: corpus.path('train'),
  validation_data_path: corpus.path('validation'),
  datasets_for_vocab_creation: ['train'],

  data_loader: { type: 'dialog', batch_size: corpus.sized(16, 32, 64, 128), shuffle: true },
  validation_data_loader: { type: 'dialog', batch_size: 256 },

  trainer: {
    type: 'dialog',
    optimizer: { type: 'fused_adam', lr: 1e-3 },
    checkpointer: { type: 'atomic', keep_most_recent_by_count: 1 },
    callbacks: [],
    run_confidence_checks: false,
  },
  evaluation: { type: 'dialog' },
  include_in_archive: ['assets/*'],
}
