// A pretrained language model with all its weights fine-tuned, and nucleus sampling.
local base = import '../pretrained/base.libsonnet';

(import '../base.libsonnet') {
  reader+:: { max_turns: 12 } + base.pieces(base.name),
  model: {
    type: 'fine_tuned_lm',
    pretrained_file: base.name,
    decoder: { adapter_rank: null, heading: base.heading },
    decoding: { type: 'nucleus', top_p: 0.9, temperature: 0.7 },
    replies: { max_length: 40 },
    validation_contexts: 8,
  },
  data_loader+: { batch_size: 48, group_by_dialog: true },  // About 1,024 tokens.
  validation_data_loader+: { batch_size: 8 },
  trainer+: {
    num_epochs: 2,
    minutes: 35,
    test_contexts: 200,
    optimizer+: { lr: 1e-4, weight_decay: 0.01 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 2 },
    grad_norm: 1,
    validation_metric: '-perplexity',
  },
}
