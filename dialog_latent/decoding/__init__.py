"""The search loop, and how it chooses tokens and replies."""
