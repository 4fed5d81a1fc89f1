"""Several systems trained on one split, for the same time, with several seeds."""
