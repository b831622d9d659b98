"""Sizes as people type them: "0.5" or "5%", and lists of those by sampling interval."""

from dataclasses import dataclass

from engine.errors import MultirateError

MOST = 1e30  # far above any price or error, and far enough below overflow to be squared and summed


@dataclass(frozen=True)
class Amount:
    """In the data's units, or a share of the figure if `relative`."""

    size: float = 0.0
    relative: bool = False

    @classmethod
    def of(cls, text: str, unit: str = "") -> Amount:
        """The data's `unit` may follow the number. "%" always means a share of the figure."""
        text = text.strip().removeprefix("±").removeprefix("+/-").replace("−", "-")
        relative = text.endswith("%")
        try:
            size = float(text.removesuffix("%" if relative else unit))
        except ValueError:
            raise MultirateError("Enter a number or a percentage, such as 0.5 or 10%.") from None
        if not abs(size) <= MOST:
            raise MultirateError("Enter a finite number.")
        return cls(size / 100 if relative else size, relative)

    def absolute(self, level: float) -> float:
        return self.size * abs(level) if self.relative else self.size


def by_interval(text: str) -> list[tuple[str, str]]:
    """The (interval, value) pairs in "1 day: 2, 2 weeks: 40". A bare value has a blank interval."""
    parts = (part.rpartition(":") for part in text.split(",") if part.strip())
    return [(interval.strip(), value.strip()) for interval, _, value in parts]
