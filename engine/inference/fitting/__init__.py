"""From a record to its posterior: search, Laplace modes, annealing, averaging, linear Bayes."""
