"""The one table of a series, for a spreadsheet: observed, hindcast, forecast, parts and growth."""

from dataclasses import replace

from engine.work import Work, portion
from gui.analysis.catalogue import ReportSettings
from gui.analysis.study import Study
from gui.pages.decision import schedule
from gui.pages.forecast.published import series_table
from gui.storage.tables import table_file


def series_file(kind: str, study: Study) -> Work[bytes]:
    """Or the sampling dates, if the schedule is the only section chosen."""
    if study.fitted is None:
        study = replace(study, fitted=(yield from portion(study.fit_work(), 0, 0.4)))
    if study.settings(ReportSettings).sections == ("schedule",):
        table = (yield from portion(schedule.answer(study), 0.4, 0.7)).tables[0]
    else:
        table = yield from portion(series_table(study), 0.4, 0.7)
    return (yield from portion(table_file(kind, table), 0.7, 1))
