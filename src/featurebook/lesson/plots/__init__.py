"""The plots that would take too many lines in a notebook."""
