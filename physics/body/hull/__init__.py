"""A body's own shapes against fixed ground."""
