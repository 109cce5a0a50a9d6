"""What a report is made of. Every string is plain text, which the template escapes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure


class MissingError(Exception):
    """A part of the report cannot be made. The message takes its place."""


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Missing:
    text: str


@dataclass(frozen=True)
class Points:
    title: str
    points: Sequence[str]


@dataclass(frozen=True)
class Table:
    """A row of one cell is a subheading."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: Sequence[int] = (0,)
    """The rest hold numbers."""


@dataclass(frozen=True)
class Listing:
    title: str
    entries: Mapping[str, str]
    is_wide: bool = False


@dataclass(frozen=True)
class Picture:
    name: str
    """Its SVG file's name, without the suffix."""
    title: str
    figure: Figure
    note: str


Block = Paragraph | Missing | Points | Table | Listing | Picture
