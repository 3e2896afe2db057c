"""The ground as wheels see it: a mirror of Bullet's geometry, and casts against it."""
