"""What can be wrong with data, as sentences that the user can act on."""

from engine.errors import MultirateError


class RecordError(MultirateError):
    """The values cannot form a record, or the record cannot be changed in that way."""


class GridLengthError(RecordError):
    """The values span more base steps than the limit."""


class DifferentSeriesError(RecordError):
    """Records that were to be joined are not parts of one series."""


class ReadError(MultirateError):
    """A file cannot be read."""


class UnusableFileError(ReadError):
    """No option helps: the file is missing, empty, too large, or neither text nor a workbook."""


class AmbiguousFileError(ReadError):
    """The file leaves a question open. Setting `option` of ReadOptions to a choice settles it."""

    def __init__(self, question: str, option: str, choices: tuple[str, ...]) -> None:
        super().__init__(question, option, choices)
        self.question, self.option, self.choices = question, option, choices

    def __str__(self) -> str:
        flag = "--" + self.option.replace("_", "-")
        return f"{self.question} Settle it with {' or '.join(f'{flag} {c}' for c in self.choices)}."
