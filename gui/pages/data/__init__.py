"""The Data page: the sources, the part of them that is analysed, and tools to explore it."""

from gui.pages.data import explore, overview

SECTIONS = (overview.SECTION, explore.SECTION)
