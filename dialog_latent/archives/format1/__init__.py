"""The steps that bring an archive of format 1 up to date."""
