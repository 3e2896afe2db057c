"""What every kernel stands on: compilation, vectors, curves and declared fields."""
