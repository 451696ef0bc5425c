"""One expression tree over a table's raw columns. It computes, prints and saves every feature."""
