"""From the bytes of a file to stamped values."""
