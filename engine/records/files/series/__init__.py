"""The series in a table, and each one as a record."""
