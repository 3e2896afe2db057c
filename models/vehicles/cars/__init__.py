"""Road cars, each drawn as its right half in meters and then stretched to its preset."""
