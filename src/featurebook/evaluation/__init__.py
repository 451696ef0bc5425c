"""Held-out predictions, and the scores and advice that follow from them."""
