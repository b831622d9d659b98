"""What one cell holds: a number, a date, a mark for no value."""
