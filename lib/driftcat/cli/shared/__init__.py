"""What the commands have in common: options, progress, and the shapes of their output."""
