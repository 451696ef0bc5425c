"""Run every combination of some parameters' values, and compare them."""
