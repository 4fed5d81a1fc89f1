"""The building blocks that models compose."""
