"""Likelihood surfaces and their modes."""
