"""The words in which files name times, in the languages of the larger statistical offices."""

import re
import unicodedata


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_MONTH_NAMES = (
    "january januar janner janvier enero gennaio januari janeiro tammikuu styczen",
    "february februar fevrier febrero febbraio februari fevereiro helmikuu luty",
    "march marz maerz mrz mars marzo maart mrt marco marts maaliskuu marzec",
    "april avril abril aprile huhtikuu kwiecien",
    "may mai mayo maggio mei maio maj toukokuu",
    "june juni juin junio giugno junho kesakuu czerwiec",
    "july juli juillet julio luglio julho heinakuu lipiec",
    "august aout agosto augustus augusti elokuu sierpien",
    "september septembre septiembre setiembre settembre setembro syyskuu wrzesien",
    "october oktober octobre octubre ottobre outubro lokakuu pazdziernik",
    "november novembre noviembre novembro marraskuu listopad",
    "december dezember decembre diciembre dicembre dezembro desember joulukuu grudzien",
)
# Where an abbreviation could be two months, the language that comes first above has it.
_MONTHS = {
    name[:length]: number
    for _, number, name in sorted(
        (
            (rank, number, name)
            for number, names in enumerate(_MONTH_NAMES, 1)
            for rank, name in enumerate(names.split())
        ),
        reverse=True,
    )
    for length in (3, 4, 5, len(name))
    if name[:length] != "jui"
}

# Each part of a time, and the names of a column that holds it. "mm" is settled by its place.
PARTS = {
    "year": "year yr yyyy yy yyy jahr annee an ano anio anno jaar ar vuosi rok",
    "half": "half semester semestre halbjahr",
    "quarter": "quarter qtr q season quartal trimestre kwartaal kvartal",
    "month": "month mon mo mn mm mth mnth monat mois mes mese maand manad maned kuukausi",
    "week": "week wk woche kw semaine semana settimana",
    "yearday": "doy jday yday dayofyear julianday",
    "day": "day dy dd da tag jour dia giorno dag",
    "hour": "hour hr hh he hourending hourbeginning stunde heure hora ora uur",
    "interval": "period periodo interval settlementperiod tradingperiod halfhour hour he",
    "minute": "minute min mi mm mn",
    "second": "second sec ss",
}
TIME_WORDS = word_set(
    "time date datetime timestamp stamp period year month quarter week day t ds dt epoch unix "
    "datum zeit zeitstempel zeitraum jahr monat temps periode annee mois fecha tiempo periodo ano "
    "tijd jaar tid dato age yr yyyy yyyymm yyyymmdd"
)
_KEY_WORDS = word_set(
    "station site sensor well country region geo entity variable parameter series ticker symbol "
    "indicator element location city store firm fraction substance analyte determinand "
    "characteristic constituent pollutant compound species borehole piezometer monitor point "
    "place messstelle standort meetpunt locatie estacion stn poc loc gauge outfall chemical parm"
)
CODE_WORDS = word_set("id identifier no nr number code cd notation")
_LABEL_WORDS = CODE_WORDS | word_set(
    "name nm label text description monitoring sample sampling result"
)
_FILLERS = word_set("no nr nu num number calendar obs water fiscal")
START_WORDS = word_set(
    "start started begin beginning commencing from von beginn debut desde van on deployed previous"
)
END_WORDS = word_set(
    "end ending ended to until bis ende fin hasta tot till he stop finish off eind"
)

# Hours east of Greenwich. Abbreviations with several meanings (IST) are left to the user.
ZONE_HOURS = {
    **dict.fromkeys(("Z", "UT", "UTC", "GMT", "WET"), 0.0),
    **{"BST": 1, "WEST": 1, "CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2, "EET": 2, "EEST": 3},
    **{"SAST": 2, "MSK": 3, "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5},
    **{"ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "NST": -3.5, "NDT": -2.5},
    **{"AST": -4, "ADT": -3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6},
    **{"PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10},
}


def plain(text: str) -> str:
    """Lower case, with no accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.lower()) if c.isascii())


def words_in(text: str) -> list[str]:
    """The words of a label, however they are joined: "obsValue_2" has "obs" and "value"."""
    return re.findall(r"[a-z]+", plain(re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|BP)", " ", text)))


def name_key(name: str) -> str:
    """The same for names that differ only in case and punctuation: "Level (m)" and "level_m"."""
    return re.sub(r"[\s_()\[\],:]+", " ", name.casefold()).strip()


def month_named(word: str) -> int | None:
    return _MONTHS.get(plain(word).rstrip("."))


def names_time(label: str) -> bool:
    words = words_in(label)
    return words in (["data"], ["data", "ora"], ["data", "hora"]) or any(
        word in TIME_WORDS or word.endswith(("datum", "timestamp", "datetime")) for word in words
    )


def is_key_name(label: str) -> bool:
    """Whether a column of this name tells series apart, even where they never share a time."""
    words = [word for word in words_in(label) if word not in _LABEL_WORDS]
    labelled = words_in(label)[-1:] != words[-1:]  # as in "GEMS station number"
    return 0 < len(words) <= 1 + labelled and words[-1] in _KEY_WORDS


def part_named(label: str, parts: tuple[str, ...]) -> str | None:
    """The first of these parts of a time that the label names."""
    words = words_in(re.sub(r"[(\[].*", "", label))
    name = "".join(word for word in words if word not in _FILLERS)
    return next((part for part in parts if name in PARTS[part].split()), None)
