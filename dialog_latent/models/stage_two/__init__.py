"""Models that predict a reply's code from its context."""
