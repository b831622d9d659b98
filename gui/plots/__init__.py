"""Figures as plain values, and the one piece of code that draws them."""
