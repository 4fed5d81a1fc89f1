"""From a corpus to a finished model: what `dialog_latent.fit` and its command do."""
