"""What the package raises, besides `TypeError` for an argument of the wrong kind."""


class QueryError(ValueError):
    """The arguments contradict each other, or do not fit the data's columns."""

    __module__ = "skyline"


class DataError(ValueError):
    """The data cannot be answered for.

    If one field is the cause, `row` is its position from 0 and `column` its column's name.
    """

    __module__ = "skyline"

    def __init__(self, message: str, row: int | None = None, column: str | None = None) -> None:
        super().__init__(message)
        self.row = row
        self.column = column
