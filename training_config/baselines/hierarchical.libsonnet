// The baselines that read earlier turns. Set both readers' max_turns to 1 for the single-turn form.
(import 'baseline.libsonnet') {
  reader+:: { max_turns: 10 },
  model+: {
    encoder+: { hidden_dim: $.dim(300) },
    context_dim: $.dim(600),
    decoder+: { hidden_dim: $.dim(400) },
  },
  data_loader+: { group_by_length: false, group_by_dialog: true },
}
