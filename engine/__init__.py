"""Multirate's engine: frozen values in, frozen values out, and no Qt.

The public names load on first use, so importing the package does not delay the window.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine.band import Band as Band
    from engine.decisions.advice import Advice as Advice
    from engine.decisions.advice import advise as advise
    from engine.decisions.gain import forecast_gain as forecast_gain
    from engine.errors import MultirateError as MultirateError
    from engine.forecasting.models.regimes import Regimes as Regimes
    from engine.forecasting.models.regimes import fit_regimes as fit_regimes
    from engine.inference.fitting.fit import fit as fit
    from engine.inference.posterior.fit import Fit as Fit
    from engine.inference.surfaces.slices import peak_likelihood as peak_likelihood
    from engine.networks.allocation import allocate as allocate
    from engine.networks.network import Allocation as Allocation
    from engine.records.combining import combine as combine
    from engine.records.reading import read as read
    from engine.records.record import Record as Record
    from engine.sampling.precision import precision as precision
    from engine.sampling.trends import trend_power as trend_power

_HOMES = {
    "Advice": "decisions.advice",
    "Allocation": "networks.network",
    "Band": "band",
    "Fit": "inference.posterior.fit",
    "MultirateError": "errors",
    "Record": "records.record",
    "Regimes": "forecasting.models.regimes",
    "advise": "decisions.advice",
    "allocate": "networks.allocation",
    "combine": "records.combining",
    "fit": "inference.fitting.fit",
    "fit_regimes": "forecasting.models.regimes",
    "forecast_gain": "decisions.gain",
    "peak_likelihood": "inference.surfaces.slices",
    "precision": "sampling.precision",
    "read": "records.reading",
    "trend_power": "sampling.trends",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(f"engine.{_HOMES[name]}"), name)
