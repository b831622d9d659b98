"""Forecasting: backtests, state-space models, regimes and the Bayesian mean."""
