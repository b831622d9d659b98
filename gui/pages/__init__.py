"""One module for each page: what it computes and what the user may choose, with no Qt."""
