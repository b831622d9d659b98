from engine.records.record import Record
from gui.analysis.study import Study
from gui.storage.projects import open_project, save_project


def test_a_project_keeps_bounds_also_of_values_that_share_a_step(tmp_path):
    sides = [0, -1, -1, -1, 1, 0]
    record = Record.from_arrays([0, 1, 10, 11, 20, 21], [3, 1, 1, 1, 9, 2], censored=sides)
    save_project(Study(record.regrid(10)), tmp_path / "a.multirate")
    opened = open_project(tmp_path / "a.multirate").study.whole
    assert opened.sources[0].censored.tolist() == [-1, -1, 1]
    assert opened.to_frame()["censored"].tolist() == sides
