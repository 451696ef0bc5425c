"""The `featurebook` command: its arguments, the running of notebooks, and the pages it writes."""
