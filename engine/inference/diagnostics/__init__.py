"""Checks of a fit, and the peaks and cycles that it shows."""
