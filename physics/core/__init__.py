"""What the rest stands on: errors, files, compilation, vectors, curves and declared fields."""
