"""One module a chapter. Each function turns results into a Finding or a Caption."""
