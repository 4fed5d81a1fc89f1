"""Fast paths, behind the same interfaces as plain torch."""
