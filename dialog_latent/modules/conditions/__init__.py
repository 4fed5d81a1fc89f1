"""What a reply depends on, as vectors."""

from dialog_latent.modules.conditions import history, speakers  # noqa: F401 (registers them)
