"""A record at one rate: its correlations, distribution, seasons and smoothers."""
