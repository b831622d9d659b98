"""Decisions: the gain from a sampling rate, its cost, and the value of a trial."""
