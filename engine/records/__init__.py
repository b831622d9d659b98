"""Records: values on a grid, and the files that they come from."""
