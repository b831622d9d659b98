"""The panel on the left: the record's sources, and what their values mean."""

from gui.sources.panel import SourcesPanel

__all__ = ["SourcesPanel"]
