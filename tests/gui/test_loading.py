from engine.records.options import ReadOptions
from engine.work import finish
from gui.analysis.loading import load_files


def test_a_later_part_gives_the_series_named_as_in_the_first(tmp_path):
    first, second = tmp_path / "a.csv", tmp_path / "b.csv"
    first.write_text("Date,Level\n" + "".join(f"2020-01-{d},{d}\n" for d in range(10, 20)))
    second.write_text(
        "Date,Flow,Level\n" + "".join(f"2020-01-{d},{d * 9},{d}\n" for d in range(20, 30))
    )
    study = finish(load_files([(first, ReadOptions()), (second, ReadOptions())]))
    assert study.whole.to_frame().value.tolist() == list(range(10, 30))
