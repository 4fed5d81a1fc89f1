// The replies of the nearest training queries, by TF-IDF. The archive holds the training text.
(import '../base.libsonnet') {
  reader+:: { cleaning: import '../paper/cleaning.libsonnet' },
  model: { type: 'retrieval', replies: { max_length: 300 } },
  trainer: { type: 'index' },
}
