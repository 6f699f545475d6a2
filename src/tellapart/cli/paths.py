"""The DATA argument of the commands that take several inputs."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


def _refuse_options(_: object, paths: list[str]) -> None:
    """A lone hyphen is standard input, so the parser lets mistyped options through as well."""
    for path in paths:
        if path.startswith("-") and path != "-" and not Path(path).exists():
            raise ValueError(f"There is no option {path}.")


Paths = Annotated[list[str], Parameter(allow_leading_hyphen=True, validator=_refuse_options)]
