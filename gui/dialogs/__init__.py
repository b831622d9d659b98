"""One dialog to a module."""
