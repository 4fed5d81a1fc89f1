// VAE-M: the mean squared error alone.
(import 'vae_am.jsonnet') {
  model+: { discriminator: null },
  data_loader+: { players: null },
}
