// An LSTM encoder-decoder with beam search. `decoding.type` may also be greedy or nucleus.
(import 'baseline.libsonnet') {
  model+: { type: 'seq2seq', code_dim: $.dim(512), attention: false, decoding: { type: 'beam' } },
}
