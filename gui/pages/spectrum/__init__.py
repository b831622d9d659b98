"""The Spectrum page: which cycles the series has, how sure that is, and what rivals say."""

from gui.pages.spectrum.estimate import SECTION

SECTIONS = (SECTION,)
