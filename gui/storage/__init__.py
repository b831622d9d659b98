"""What is written to disk: projects, exports and preferences."""

SUFFIX = ".multirate"  # of a project file
