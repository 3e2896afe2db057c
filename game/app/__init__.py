"""The sandbox, composed of small parts. `launch.py` puts them together."""
