"""What the package raises, besides `TypeError` for an argument of the wrong kind."""


class QueryError(ValueError):
    """The arguments contradict each other, or do not fit the data's columns."""

    __module__ = "skyline"


class DataError(ValueError):
    """The query cannot be answered because of something in the data.

    If one field is the cause, `row` is the position of its row from 0, and `column` is the name of
    its column.
    """

    __module__ = "skyline"

    def __init__(self, message: str, row: int | None = None, column: str | None = None) -> None:
        super().__init__(message)
        self.row = row
        self.column = column
