"""The web page and JSON API of `dialog-latent serve`. FastAPI is imported only once it is used."""
