// The packaged stage 2, with this package's condition and metric.
(import 'cgan.jsonnet') {
  model+: {
    conditions: [{ type: 'cues', phrases: ['?', 'thank you', 'how much', 'p.m.'] }],
    metrics: { names: ['bleu', 'diversity', 'keyword_relevance', 'questions'] },
  },
}
