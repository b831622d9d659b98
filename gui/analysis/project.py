"""All that is open: one series, or the sites of a network, which share one question."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from gui.analysis.catalogue import shared_types
from gui.analysis.causes import CauseSettings
from gui.analysis.study import Study


@dataclass(frozen=True)
class Unread:
    """A site that could not be read, and why."""

    name: str
    problem: str


@dataclass(frozen=True, eq=False)
class Project:
    """Each site is a whole study, named by its record. All hold the same `shared_types`."""

    sites: tuple[Study, ...] = (Study(),)
    current: int = 0  # the site that the pages show
    name: str = ""  # of a network
    unread: tuple[Unread, ...] = ()

    @classmethod
    def of(cls, work: Study | Project) -> Project:
        return work if isinstance(work, Project) else cls((work,))

    @property
    def study(self) -> Study:
        return self.sites[self.current]

    @property
    def is_network(self) -> bool:
        return len(self.sites) > 1

    @property
    def names(self) -> list[str]:
        return [site.whole.name for site in self.sites]

    @property
    def title(self) -> str:
        return self.name or (self.study.loaded.name if self.study.loaded else "")

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(path for site in self.sites for path in site.paths))

    def settings[Settings](self, kind: type[Settings]) -> Settings:
        return self.study.settings(kind)

    def with_study(self, study: Study) -> Project:
        """With the current site changed. Its question becomes that of every site."""
        sites = list(self.sites)
        if self.is_network:
            ours: list[object] = [study.settings(kind) for kind in shared_types()]
            if changed := [each for each in ours if each != self.settings(type(each))]:
                sites = [site.with_settings(*changed) for site in sites]
            if study.whole.name != (name := self.study.whole.name):
                study = replace(study, loaded=replace(study.whole, name=name))
        sites[self.current] = study
        return replace(self, sites=tuple(sites))

    def with_settings(self, *settings: object) -> Project:
        """With these settings at every site."""
        return replace(self, sites=tuple(site.with_settings(*settings) for site in self.sites))

    def without_current(self) -> Project:
        sites = self.sites[: self.current] + self.sites[self.current + 1 :]
        return replace(self, sites=sites, current=min(self.current, len(sites) - 1))

    def with_neighbours(self, pairs: Mapping[str, str]) -> Project:
        """With each of these sites taking the one that it maps to as an indicator."""
        by_name = dict(zip(self.names, self.sites, strict=True))

        def helped(site: Study, name: str) -> Study:
            causes = site.settings(CauseSettings)
            others = (*(o for o in site.others if o.name != name), by_name[name].record)
            indicators = tuple(dict.fromkeys([*causes.indicators, name]))
            return replace(site, others=others).with_settings(
                replace(causes, indicators=indicators)
            )

        sites = (helped(s, pairs[name]) if name in pairs else s for name, s in by_name.items())
        return replace(self, sites=tuple(sites))
