"""Tools for working on Multirate. They are not installed with it."""
