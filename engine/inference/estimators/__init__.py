"""The usual estimators of a spectrum, for comparison."""
