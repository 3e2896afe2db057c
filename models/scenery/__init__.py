"""What stands around a track: trees, signs, buildings and loose things."""
