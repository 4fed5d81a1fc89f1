// The stochastic Wasserstein encoder-decoder.
(import 'baseline.libsonnet') {
  model+: { type: 'wed_s', latent_dim: $.dim(300), mmd_weight: 3, kl_weight: 0.01 },
}
