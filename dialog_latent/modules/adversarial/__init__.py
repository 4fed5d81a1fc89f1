"""The losses and discriminators of a GAN."""
