"""Drawing, moving about in and reading off a figure."""

import xml.etree.ElementTree as xml

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QSize, Qt

from gui.formats import number, percent, quantity
from gui.plots.figure import Axis, Curve, Figure, HeatMap, Points, Ribbon, Shading
from gui.plots.geometry import envelope, geometry
from gui.plots.images import figure_image, figure_svg
from gui.plots.readout import readout
from gui.plots.ticks import ticks
from gui.plots.view import PlotView


def figure(*layers, x=None, y=None):
    return Figure("Title", x or Axis("Time", timeline=True), y or Axis("Level"), layers)


def test_the_envelope_is_each_columns_least_and_greatest():
    draw = np.random.default_rng(0)
    x, y = np.sort(draw.uniform(0, 10, 5000)), draw.standard_normal(5000)
    _, low, high = envelope(x, y, y, (0, 10), 10)
    columns = [y[x.astype(int) == column] for column in range(10)]
    np.testing.assert_array_equal(low[:9], [column.min() for column in columns[:9]])
    assert max(high[9:]) == columns[9].max()


@pytest.mark.parametrize("kind", [Curve, Points])
def test_one_spike_in_a_million_points_is_drawn(application, kind):
    x, y = np.arange(1e6), np.zeros(10**6)
    y[654_321] = 1
    image = figure_image(figure(kind(x, y, colour="red")), QSize(400, 200))
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(600, 1200, 4).astype(int)
    assert (pixels[:200, :, 2] - pixels[:200, :, 0] > 60).any()


@pytest.mark.parametrize("values", [[], [1], [2, 2], [np.nan] * 3, [0, np.inf, -1e300]])
@pytest.mark.parametrize("log", [False, True])
def test_awkward_values_give_a_finite_view_and_a_valid_drawing(application, values, log):
    y, x = np.array(values, float), np.arange(len(values), dtype=float)
    drawn = figure(Curve(x, y), Points(x, y), Ribbon(x, y, y), y=Axis("<b>&", log=log))
    low, high = geometry(drawn).y
    assert -np.inf < low < high < np.inf
    assert "<b>&" in xml.fromstring(figure_svg(drawn)).itertext()


@pytest.mark.parametrize("log", [False, True])
def test_shading_covers_only_its_stretch_of_the_view(application, log):
    x = np.linspace(0, 100, 100_001)
    shaded = figure(Shading(x, 1.0 * (x > 50), "", "red", opacity=1), x=Axis("x", log=log))
    view = tuple(np.log10([49, 51])) if log else (49, 51)
    image = figure_image(shaded, QSize(400, 200), (view, (0, 1)))
    left, right = (image.pixelColor(3 * across, 290) for across in (215, 245))
    assert left.red() - left.blue() < 10
    assert right.red() - right.blue() > 60


def test_a_long_upright_label_stays_clear_of_the_title(application):
    def title_row(label):
        drawn = figure(Curve(np.arange(2.0), np.arange(2.0)), y=Axis(label))
        return figure_image(drawn, QSize(400, 160)).copy(0, 0, 120, 3 * 22)

    assert title_row("Log likelihood, less its greatest value") == title_row("")


def test_a_contour_of_a_cone_is_a_circle():
    x = np.linspace(-2, 2, 81)
    cone = HeatMap(x, x, np.hypot(*np.meshgrid(x, x)), contours=((1.01, ""),))
    (lines,) = geometry(figure(cone)).shapes[0].contours
    length = np.linalg.norm(lines[:, 0] - lines[:, 1], axis=1).sum()
    assert length == pytest.approx(2 * np.pi * 1.01, rel=1e-3)


@pytest.mark.parametrize(
    ("axis", "low", "high", "expected"),
    [
        (Axis(""), -0.1, 0.35, ["−0.1", "0", "0.1", "0.2", "0.3"]),
        (Axis(""), 1e6, 1e6 + 3, ["1,000,000", "1,000,001", "1,000,002", "1,000,003"]),
        (Axis("", log=True), -1, 2, ["0.1", "1", "10", "100"]),
        (Axis("", dated=True), -86400 * 40, 86400 * 70, ["Dec 1969", "Jan 1970", "Feb", "Mar"]),
        (Axis("", dated=True), 0, 86400, ["1 Jan 1970", "06:00", "12:00", "18:00", "2 Jan"]),
    ],
)
def test_ticks(axis, low, high, expected):
    assert [text for _, text in ticks(axis, low, high, 5)] == expected


def test_a_short_axis_has_at_least_two_ticks():
    assert [x for x, _ in ticks(Axis(""), 7200, 14600, 2)] == [8000, 10000, 12000, 14000]


def test_numbers_as_people_read_them():
    texts = [number(value) for value in (12345.6, -0.012345, 1.234e-7, np.nan)]
    assert texts == ["12,346", "−0.0123", "1.23e−7", "–"]
    assert [percent(share) for share in (0, 0.001, 0.999, 1)] == ["0%", "<1%", ">99%", "100%"]
    assert [quantity(5, unit) for unit in ("m", "%", "10^6 t")] == ["5 m", "5%", "5 (10^6 t)"]


def test_the_read_out_is_in_data_units_on_a_log_axis():
    x = np.array([1.0, 2.0, 3.0])
    drawn = figure(
        Ribbon(x, x, 100 * x, "Band"), Curve(x, 10 * x, "Fit"), y=Axis("Power", log=True)
    )
    lines = readout(drawn, 2.1, 3.0, (0.01, 0.01))
    assert lines == ["Time: 2.1", "Power: 1,000", "Band: 2 to 200", "Fit: 20"]


def test_keys_move_the_view_and_a_new_version_of_the_figure_keeps_it(application, qtbot):
    x = np.arange(101.0)
    qtbot.addWidget(plot := PlotView())
    plot.show_figure(figure(Curve(x, x)))
    plot.show()
    plot.grab()
    for key in (Qt.Key.Key_Plus, Qt.Key.Key_Right):
        qtbot.keyClick(plot, key)
    plot.show_figure(figure(Curve(x, 2 * x)))
    assert plot.view[0] == pytest.approx((22, 92))
    assert 30 < plot.view[1][0] < 44  # the values in view fill the height
    qtbot.keyClick(plot, Qt.Key.Key_Home)
    assert plot.view[0] == (0, 100)
    with qtbot.waitSignal(plot.clicked) as click:
        qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(72, 100))
    assert click.args[0].x == pytest.approx(0, abs=0.5)
