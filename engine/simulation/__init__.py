"""Simulation: processes with known spectra, and experiments on them."""
