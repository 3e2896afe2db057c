"""The sandbox, composed of small parts. `game.launch` puts them together."""
