"""Put a result in its folder whole, without harming any other file."""
