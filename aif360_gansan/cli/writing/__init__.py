"""Output files, written a chunk at a time."""
