"""The Models page: three classical models, each a tool on the user's own record."""

from gui.pages.models import mean, regimes, state_space

SECTIONS = (mean.SECTION, state_space.SECTION, regimes.SECTION)
