"""The built-in metrics. The registry imports every module here."""
