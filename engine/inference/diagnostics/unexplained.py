"""The record as the fitted spectrum sees it, so that raw estimates can be set beside that."""

from dataclasses import replace

import numpy as np

from engine.inference.causes import NO_CAUSES
from engine.inference.likelihood.imputation import imputed
from engine.inference.model.rows import Rows
from engine.inference.posterior.fit import Fit
from engine.records.record import Record
from engine.work import Work


def unexplained(fit: Fit) -> Work[Record]:
    """The values less the effects of shocks, holidays and indicators; `fit.record` if none."""
    if not (isinstance(fit.posterior, tuple) and (fit.causes != NO_CAUSES or fit.shocks)):
        return fit.record
    steps = np.unique(Rows.all_of(fit.record).sums.steps)
    if not (effects := (yield from fit.effects_work(steps))):
        return fit.record
    total, record = np.sum(list(effects.values()), axis=0), imputed(fit.record)
    sources = list(record.sources)
    for place, source in enumerate(sources):
        if source.enabled:
            rows = Rows.all_of(replace(record, sources=(source,)))
            effect = rows.apply(lambda asked: total[np.searchsorted(steps, asked)])
            sources[place] = replace(source, values=source.values - effect, stamps=None)
    return replace(record, sources=tuple(sources))
