"""The window and what it shows. It holds no statistics."""
