"""A picture that a notebook shows."""

import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Plot:
    """What `plot` returns. A notebook shows it, and `svg` is its text."""

    svg: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the SVG to a file. If the name has an extension, that must be .svg."""
        if Path(path).suffix.lower() not in {"", ".svg"}:
            raise ValueError(f"plots are SVG, so end the name in .svg, not {Path(path).suffix!r}")
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg
