"""Errors that a user can fix. Each message is a sentence that is shown as it stands."""


class MultirateError(ValueError):
    """The data or the settings do not allow what was asked."""


class FitError(MultirateError):
    """The record cannot be fitted."""
