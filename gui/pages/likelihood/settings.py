"""The controls of the Likelihood page, and the model and axes that they choose."""

from dataclasses import dataclass, replace
from typing import Literal

from engine.errors import MultirateError
from engine.inference.estimators.sarma import whole_season
from engine.inference.surfaces.models import Coefficients, Peaks, SurfaceModel
from engine.inference.surfaces.slices import fast_count, slowest_interval
from engine.records.record import Record
from engine.spectra.sarma import Sarma
from gui.analysis.controls import Button, Choice, Group, Number, Options, Slider, Tick
from gui.analysis.study import Study

NO_AXIS = "none"


@dataclass(frozen=True)
class LikelihoodSettings:
    """`across` and `up` name parameters; one that the model lacks gives way to its first."""

    model: Literal["one-peak", "two-peaks", "sarma"] = "one-peak"
    ar: int = 2
    ma: int = 0
    seasonal_ar: int = 0
    seasonal_ma: int = 0
    across: str = ""
    up: str = ""
    modulus: float = 0.9
    fast: int | None = None
    split: bool = False
    detrend: bool = True
    point: tuple[tuple[str, float], ...] = ()  # the parameters that were clicked, by name


def model_of(settings: LikelihoodSettings, record: Record) -> SurfaceModel:
    if settings.model != "sarma":
        return Peaks(1 if settings.model == "one-peak" else 2)
    season = whole_season(record)
    seasonal = (settings.seasonal_ar, settings.seasonal_ma, season) if season else ()
    family = Sarma(settings.ar, settings.ma, *seasonal)
    if not family.size:
        raise MultirateError("White noise has no coefficient to draw. Raise one of the orders.")
    return Coefficients(family)


def axes_of(settings: LikelihoodSettings, model: SurfaceModel) -> tuple[int, ...]:
    names = [parameter.name for parameter in model.parameters]
    across = names.index(settings.across) if settings.across in names else 0
    others = [index for index in range(len(names)) if index != across]
    if settings.up == NO_AXIS or not others:
        return (across,)
    return across, next((index for index in others if names[index] == settings.up), others[0])


def _parameters(study: Study, axis: int) -> Options:
    """The one in use carries the stored value, so that it shows as chosen whatever that is."""
    settings = study.settings(LikelihoodSettings)
    if study.loaded is None:
        return ()
    model = model_of(settings, study.record)
    axes, stored = axes_of(settings, model), (settings.across, settings.up)[axis]
    options = [
        (stored if axes[axis : axis + 1] == (index,) else parameter.name, parameter.name)
        for index, parameter in enumerate(model.parameters)
        if index not in axes[:axis]
    ]
    return options + [(NO_AXIS if len(axes) > 1 else stored, "None: a curve")] * axis


def _is_sarma(study: Study) -> bool:
    return study.settings(LikelihoodSettings).model == "sarma"


def _is_seasonal(study: Study) -> bool:
    return _is_sarma(study) and whole_season(study.record) is not None


def _holds_modulus(study: Study) -> bool:
    settings = study.settings(LikelihoodSettings)
    model = model_of(settings, study.record)
    return isinstance(model, Peaks) and len(axes_of(settings, model)) < 2 * model.count


def _order(field: str, label: str, most: int) -> Number:
    when = _is_seasonal if field.startswith("seasonal") else _is_sarma
    tip = "The number of coefficients. Those that are not drawn are held at their best values."
    return Number(field, label, tip, minimum=0, maximum=most, whole=True, when=when)


GROUPS = (
    Group(
        "Model",
        LikelihoodSettings,
        (
            Choice(
                "model",
                "Model",
                "The simple model whose exact likelihood is drawn. Other pages do not use it.",
                (
                    ("one-peak", "One peak: AR(2)"),
                    ("two-peaks", "Two peaks: AR(4)"),
                    ("sarma", "SARMA coefficients"),
                ),
            ),
            _order("ar", "AR order", 4),
            _order("ma", "MA order", 4),
            _order("seasonal_ar", "Seasonal AR order", 1),
            _order("seasonal_ma", "Seasonal MA order", 1),
            Choice("across", "Across", "The parameter on the x axis.", lambda s: _parameters(s, 0)),
            Choice("up", "Up", "The parameter on the y axis.", lambda s: _parameters(s, 1)),
            Slider(
                "modulus",
                "Held modulus",
                "How sharp a peak is, where that is not drawn. Near 1 a cycle keeps time for long.",
                0.1,
                0.98,
                when=_holds_modulus,
            ),
            Tick(
                "split",
                "List ways to split a peak",
                "Also tries sharing each peak's power among its aliases.",
                when=lambda s: not _is_sarma(s) and slowest_interval(s.record) > 1,
            ),
            Button(
                "Clear the clicked point",
                "Show the highest mode's spectrum again.",
                lambda study, _: replace(study.settings(LikelihoodSettings), point=()),
                when=lambda study: bool(study.settings(LikelihoodSettings).point),
            ),
        ),
    ),
    Group(
        "Data",
        LikelihoodSettings,
        (
            Slider(
                "fast",
                "Fast values used",
                "Drag it up from zero to watch the false mode sink.",
                0,
                lambda study: fast_count(study.record) if study.loaded else 0,
                whole=True,
                when=lambda study: fast_count(study.record) > 0,
            ),
            Tick("detrend", "Remove a straight line", "The level is always removed."),
        ),
    ),
)
