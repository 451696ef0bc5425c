"""The report's sentences, tables and figures. Each section is a function that gives blocks."""
