"""The Network page's answer, its report and its schedule."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QDialog

import engine
from benchmarks.driving import saving_to
from benchmarks.networks import simulated, write_network
from engine import MultirateError
from engine.decisions.question import Question
from engine.decisions.target import Target
from engine.inference.settings import FitSettings
from engine.records.options import ReadOptions
from engine.work import finish
from gui.analysis.network import TERMS, NetworkSettings
from gui.analysis.pool import end_idle
from gui.analysis.sites import load_sites
from gui.analysis.study import Selection, Study
from gui.pages import network
from gui.pages.decision.costs import CostSettings
from gui.pages.network import assessing
from gui.report.network import network_file

NAMES = ["Well 1", "Well 2", "Well 3"]
MONTHLY = Question(
    "reconstruct", current="1 month", candidates="2 weeks, 3 weeks, 2 months, 3 months"
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """The second well follows the first closely, and the third moves far less."""
    first, other = simulated(2, 1100, seed=3)
    first, other = ((well - well.mean()) / np.diff(well[::30]).std() for well in (first, other))
    levels = 100 + np.array([first, 0.6 * first + 0.05 * other, 0.05 * other[::-1]]).round(4)
    return write_network(tmp_path_factory.mktemp("network") / "wells.csv", levels)


@pytest.fixture(scope="module")
def project(path):
    return finish(load_sites([path], ReadOptions())).with_settings(MONTHLY)


def answer(project, *settings):
    return finish(network.answer(project.with_settings(*settings), workers=1))


def table(answer, tab):
    (found,) = (table for table in answer.tables if table.tab == tab)
    return pd.DataFrame({column.name: column.exported() for column in found.columns})


def test_with_nothing_entered_it_finds_the_same_precision_for_less(project):
    found = answer(project)
    results, sites = found.results, table(found, "Sites")
    assert results["cost_now"] == pytest.approx(36, rel=1e-4)
    assert results["error"] <= results["error_now"]
    saved = round(100 * (1 - results["cost"] / 36))
    assert found.lead.startswith(f"The same precision for {saved}% less: visit ")
    assert saved >= 5
    assert results["intervals"]["Well 3"] == "3 months"
    assert sites["Samples advised"].sum() == pytest.approx(results["cost"])
    assert np.sqrt(np.mean(sites["Error advised"] ** 2)) == pytest.approx(results["error"])


def test_costs_weights_and_required_rates_are_kept_to(project):
    terms = NetworkSettings(budget=4000, costs=("100", "well 1: 250"), longest=("Well 3: 1 month",))
    found = answer(project, terms)
    assert table(found, "Sites")["Cost now"].round().tolist() == [3000, 1200, 1200]
    assert found.results["cost"] <= 4000
    assert found.results["intervals"]["Well 3"] == "1 month"
    heavy = answer(project, NetworkSettings(budget=36, weights=("Well 3: 1e6",)))
    assert heavy.results["intervals"]["Well 3"] == "2 weeks"
    with pytest.raises(MultirateError, match="cheapest plan is 600 a year"):
        answer(project, NetworkSettings(budget=10), CostSettings(sample=50))
    assert "“well 9”" in answer(project, NetworkSettings(weights=("Well 9: 2",))).doubts[0]


def test_a_target_is_met_at_every_site_that_can_meet_it(project):
    found = answer(project, Target("0.8"))
    assert found.lead.startswith("Every site can meet the target")
    assert (table(found, "Sites")["Error advised"] <= 0.8).all()
    assert "Well 1 and Well 2" in answer(project, Target("0.1")).doubts[0]


def test_relative_errors_do_not_favour_the_site_that_moves_most(project):
    sites = table(answer(project, NetworkSettings(relative="spread")), "Sites")
    errors = sites["Error now (% of spread)"]
    assert errors[0] == pytest.approx(errors[1], rel=0.15)


def test_a_neighbour_saves_visits_and_keeps_its_own(project):
    alone, helped = answer(project), answer(project, NetworkSettings(neighbours=True))
    assert helped.results["cost"] < alone.results["cost"]
    assert helped.results["neighbours"]
    for helper in helped.results["neighbours"].values():
        assert helped.results["intervals"][helper] in ("2 weeks", "3 weeks", "1 month")
    tied = project.with_neighbours(helped.results["neighbours"])
    for site, helper in helped.results["neighbours"].items():
        assert [r.name for r in tied.sites[NAMES.index(site)].causes.indicators] == [helper]
    own = replace(MONTHLY, estimator="fit")
    assert answer(tied, own).results == answer(project, own).results
    assert set(table(alone, "Neighbours")["Site"]) == {"Well 1", "Well 2"}


@pytest.mark.parametrize("aim", ["mean", "total", "percentile", "limit", "trend", "forecast"])
def test_every_goal_gets_a_plan_within_the_budget(project, aim):
    found = answer(project, replace(MONTHLY, aim=aim), NetworkSettings(budget=30))
    assert (found.results["sites"], found.results["problems"]) == (3, 0)
    assert found.results["cost"] <= 30
    assert 0 < found.results["error"] < np.inf


def test_a_bad_site_stops_no_other_and_only_a_changed_site_is_fitted_again(project, monkeypatch):
    answer(project)
    fitted, refit = [], assessing.refit
    monkeypatch.setattr(assessing, "refit", lambda *given: fitted.append(given) or refit(*given))
    found = answer(project.with_study(project.study.with_settings(Selection(end="2012-01-02"))))
    assert (found.results["sites"], found.results["problems"]) == (2, 1)
    assert found.doubts[0].startswith("The plan and its cost leave out Well 1.")
    assert all(study.whole.name == "Well 1" for study, *_ in fitted)


def test_the_schedule_has_each_sites_visits_for_a_year(project):
    found = answer(project)
    content = finish(network_file("csv", project, found)).decode("utf-8-sig")
    visits = pd.DataFrame(csv.DictReader(io.StringIO(content)))
    assert visits["Date"].is_monotonic_increasing
    assert set(visits.groupby("Site")["Date"].min()) == {"2015-01-05"}
    counts = visits.groupby("Site").size()[NAMES]
    assert counts.tolist() == pytest.approx(table(found, "Sites")["Samples advised"], abs=1)


def test_the_report_has_the_plan_and_each_sites_own_settings(application, project):
    found = answer(project)
    changed = project.with_study(project.study.with_settings(FitSettings(scale="linear")))
    page = finish(network_file("html", changed, found)).decode()
    assert found.lead in page
    assert all(page.count(f">{name}<") >= 2 for name in NAMES)
    assert page.lower().count("linear") == 1
    results = json.loads(finish(network_file("json", project, found)))
    assert results["sections"]["network"]["results"]["intervals"] == found.results["intervals"]
    assert [file["path"] for file in results["files"]] == ["wells.csv"]


def test_what_is_typed_for_a_site_reads_back_whatever_its_name():
    costs, sites = TERMS[0], ["Mill, north: deep", "Quarry"]
    settings = network.entered(Study(), sites[:1], costs.label, "12.5")
    assert costs.parse(costs.text(settings.costs)) == settings.costs
    assert costs.values(settings, sites) == [12.5, None]
    for text in "Quarry: 1,200", "Quarry: 1, 200", "Quarry: -1":
        with pytest.raises(MultirateError):
            costs.check(costs.parse(text), Study())


def test_from_a_file_to_a_plan_in_the_window(window, settle, path, tmp_path):
    def dialog():
        settle()
        return next(filter(QDialog.isVisible, window.findChildren(QDialog)))

    workspace = window.workspace
    assert "network" not in workspace.pages
    window.open_paths([path])
    dialog().network_button.click()
    dialog().accept()
    settle()
    end_idle()
    view = workspace.current
    assert view.lead.text().startswith("The same precision as monthly visits everywhere")
    view.view.entered_cells.emit(["Well 3"], "At least every", "1 week")
    settle()
    assert view.answer.results["intervals"]["Well 3"] == "1 week"
    with saving_to(tmp_path / "plan.html"):
        window.entries["Export report"].trigger()
        dialog().accept()
        settle()
    assert view.lead.text() in (tmp_path / "plan.html").read_text()
    view.view.row_clicked.emit("Well 2")
    assert (workspace.current.section.key, window.document.study.whole.name) == ("data", "Well 2")
    window.entries["Remove this site"].trigger()
    assert window.document.project.names == ["Well 1", "Well 3"]
    window.open_study(Study())
    assert workspace.sites.isHidden()
    assert not window.entries["Network"].isVisible()


@pytest.mark.parametrize(
    ("aim", "goal", "quick"),
    [("mean", "mean", False), ("total", "total", True), ("reconstruct", "fill", True)],
)
def test_the_page_agrees_with_allocate(project, monkeypatch, aim, goal, quick):
    monkeypatch.setattr(assessing, "MANY_SITES", 3 if quick else 4)
    found = answer(project, replace(MONTHLY, aim=aim), NetworkSettings(budget=40))
    year, fits = 365.2425, [engine.fit(site.record) for site in project.sites]
    intervals = [14, 21, year / 12, year / 6, year / 4]
    plan = engine.allocate(fits, goal, intervals, 40, period=year, quick=quick)
    assert table(found, "Sites")["Error advised"].tolist() == pytest.approx(plan.errors, rel=1e-3)
    assert found.results["cost"] == pytest.approx(plan.cost, rel=1e-4)
    assert ("not simulated" in found.method) == quick
