"""Vehicles and surfaces as TOML files, and finding them by name."""
