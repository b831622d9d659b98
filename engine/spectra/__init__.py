"""Spectra: families, folding and classical estimators."""
