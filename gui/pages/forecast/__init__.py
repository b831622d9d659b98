"""The Forecast page: what the fit expects, and how it has done on values it had not seen."""

from gui.pages.forecast import backtest, effects, hidden_values, outlook, parts, published

SECTIONS = (
    outlook.SECTION,
    parts.SECTION,
    effects.SECTION,
    published.SECTION,
    backtest.SECTION,
    hidden_values.SECTION,
)
