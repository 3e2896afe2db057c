"""Races: opponents, the grid, standings and the ghost of a best lap."""
