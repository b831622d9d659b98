"""The Likelihood page: the modes that aliasing makes, and how fast values remove them."""

from gui.pages.likelihood.surface import SECTION

SECTIONS = (SECTION,)
