// The strong simple rival: attention, nucleus sampling, and reranking by mutual information.
(import 'seq2seq.jsonnet') {
  model+: {
    // It trains two models in the others' time, so each is smaller.
    encoder+: { hidden_dim: $.dim(256) },
    code_dim: $.dim(400),
    decoder+: { hidden_dim: $.dim(400) },
    attention: true,
    decoding: { type: 'nucleus', top_p: 0.7 },
    mmi_weight: 0.85,
    length_bonus: 0.7,
    candidates: 4,
    validation_contexts: 1024,
  },
}
