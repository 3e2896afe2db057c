"""The Bullet host: all that exists because the bodies live in a Bullet world."""
