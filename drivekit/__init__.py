"""The parts of a driving game: input, cameras, drawn vehicles, effects, sound and levels."""
