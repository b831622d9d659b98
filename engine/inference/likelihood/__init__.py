"""The Gaussian likelihood: dense, by Levinson's recursion, or by Vecchia's approximation."""
