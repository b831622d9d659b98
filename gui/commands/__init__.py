"""The command line: reports and batches with no window."""
