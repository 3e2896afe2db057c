"""The built-in vehicles, trailers and surfaces, as TOML files."""
