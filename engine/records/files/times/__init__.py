"""Which columns give the time, and what time that is."""
