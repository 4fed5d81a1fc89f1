// Stage 2 for pretrained/vae. Its decoder is slower and surer, so it writes fewer candidates.
(import '../cgan.jsonnet') {
  model+: {
    ranker+: { candidates: 3 },
    validation_contexts: 256,
  },
}
