"""What the user can say about how a file is written."""

from typing import Annotated

from pydantic import Field

from bakeoff.tasks.config.options import Names, Options


class Reading(Options):
    sheet: str | None = None
    header: bool | None = None
    """Whether the table has a header row, for a file where that cannot be detected."""
    date_format: str | None = None
    """A ``strptime`` pattern, for a file whose dates can be read in two ways."""
    decimal: Annotated[str, Field(pattern=r"^[.,]$")] | None = None
    """The decimal mark, for a file whose numbers can be read in two ways."""
    category: Names = ()
    """Columns to read as categories, whatever they look like. The next three options work the same way."""
    number: Names = ()
    text: Names = ()
    date: Names = ()
