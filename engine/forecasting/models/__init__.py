"""The stand-alone models: Bayesian mean and regression, state space and regimes."""
