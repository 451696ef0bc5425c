"""The `featurebook` command. It runs notebooks, and knows no statistics."""
