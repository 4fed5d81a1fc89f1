"""What a reply depends on, as vectors."""
