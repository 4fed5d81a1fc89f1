// VAE-A: the adversarial loss alone.
(import 'vae_am.jsonnet') { model+: { mse_weight: 0 } }
