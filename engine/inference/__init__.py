"""Inference: likelihoods, modes, linear Bayes and the fit."""
