"""How each kind of column becomes complete numbers. `preparation` puts them together."""
