"""The systems that the paper compares with, built from the shared modules."""
