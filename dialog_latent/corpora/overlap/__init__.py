"""What held-out dialogs share with training ones."""
