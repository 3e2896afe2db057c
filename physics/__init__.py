"""Vehicle physics on Bullet geometry. Needs no window."""
