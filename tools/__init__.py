"""Scripts for those who work on Contact Patch. They are not installed."""
