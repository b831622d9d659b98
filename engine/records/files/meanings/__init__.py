"""What the file's words say about each column of values."""
