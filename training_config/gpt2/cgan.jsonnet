// Stage 2 for gpt2/vae. Its decoder reads the context and writes fluently by itself, so it
// needs few candidates and little guidance. More makes replies repeat the context's nouns.
(import '../cgan.jsonnet') {
  model+: {
    code_guidance: 1,
    keyword_guidance: 0.25,
    ranker+: {
      candidates: 2,
      topic_weight: 1,
      fluency_weight: 0,
      length_weight: -0.5,
      redundancy_weight: 8,
    },
    replies+: { diversity: 1 },
    validation_contexts: 256,
  },
}
