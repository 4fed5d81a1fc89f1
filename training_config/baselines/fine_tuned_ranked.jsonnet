// The plain fine-tune, whose ten samples are put in order of mutual information.
(import 'fine_tuned.jsonnet') {
  model+: {
    ranker: {
      fewest_candidates: 10,
      spare: 0,
      prior_weight: 0.6,
      length_weight: 0,
      copy_weight: 0,
      repeat_weight: 0,
      redundancy_weight: 0,
    },
  },
}
