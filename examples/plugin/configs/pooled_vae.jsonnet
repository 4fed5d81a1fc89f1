// The packaged stage 1, with this package's encoder.
(import 'vae.jsonnet') {
  model+: { encoder: { type: 'attention_pooling', hidden_dim: 128 } },
}
