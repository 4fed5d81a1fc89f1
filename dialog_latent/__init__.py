"""Diverse, relevant dialog replies from a sentence VAE and a latent conditional GAN."""
