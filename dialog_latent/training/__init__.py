"""The trainer, with its loader, optimizer, checkpoints and archives."""
