"""Derives the Model from settings. It runs in Python when one changes, and never in a tick."""
