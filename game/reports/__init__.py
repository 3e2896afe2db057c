"""The test lab's results as tables, JSON, CSV, plots and an HTML page."""
