"""A file becomes a Dataset, and features become a file."""
