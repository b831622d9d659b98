"""Sections that need no record and open in a dialog: a new simulation, and the experiments."""
