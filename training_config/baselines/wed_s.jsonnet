// The stochastic Wasserstein encoder-decoder.
(import 'baseline.libsonnet') {
  model+: { type: 'wed_s', latent_dim: $.dim(300), mmd_weight: 3, kl_weight: 0.01 },
  // Its loss is a mean over a batch's tokens, so batches of one length would favour short replies.
  data_loader+: { group_by_length: false },
}
