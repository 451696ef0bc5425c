"""All that only the notebooks call."""
