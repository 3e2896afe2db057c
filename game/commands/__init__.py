"""One module per command. Each imports the heavy packages only when it runs."""
