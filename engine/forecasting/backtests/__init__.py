"""Forecasts and hindcasts scored on values that were held out."""
