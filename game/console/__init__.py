"""What all commands share: text on the terminal, compile progress and output files."""
