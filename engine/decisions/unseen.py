"""How far advice on a rate that the record has never seen rests on the prior."""

import numpy as np

from engine.inference.diagnostics.checks import prior_share
from engine.inference.fitting.fit import fit
from engine.records.record import Record

_FREQUENCIES = 32


def unseen_share(record: Record, interval: int) -> float | None:
    """The prior's share in the cycles that only this rate resolves; None if a source has it."""
    finest = min(source.interval for source in record.active)
    if finest < 1.2 * interval:
        return None
    # A simple family is sure about these cycles by assumption, which would pass for knowledge.
    flexible = fit(record, "linear-bayes", "linear")
    frequencies = np.linspace(0.5 / finest, 0.5 / interval, _FREQUENCIES)
    return float(prior_share(flexible, frequencies).mean())
