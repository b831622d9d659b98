"""Multirate's engine: frozen values in, frozen values out, and no Qt.

The public names load on first use, so importing the package does not delay the window.
"""

lazy from engine.band import Band
lazy from engine.decisions.advice import Advice, advise
lazy from engine.decisions.gain import forecast_gain
lazy from engine.errors import MultirateError
lazy from engine.forecasting.models.regimes import Regimes, fit_regimes
lazy from engine.inference.fitting.fit import fit
lazy from engine.inference.posterior.fit import Fit
lazy from engine.inference.surfaces.slices import peak_likelihood
lazy from engine.networks.allocation import allocate
lazy from engine.networks.network import Allocation
lazy from engine.records.combining import combine
lazy from engine.records.reading import read
lazy from engine.records.record import Record
lazy from engine.sampling.precision import precision
lazy from engine.sampling.trends import trend_power

__all__ = [
    "Advice",
    "Allocation",
    "Band",
    "Fit",
    "MultirateError",
    "Record",
    "Regimes",
    "advise",
    "allocate",
    "combine",
    "fit",
    "fit_regimes",
    "forecast_gain",
    "peak_likelihood",
    "precision",
    "read",
    "trend_power",
]
