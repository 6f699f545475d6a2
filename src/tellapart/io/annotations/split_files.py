"""Files and folders that hold splits, as the values that `annotate` takes in memory."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any, TypeAlias

import numpy as np

from tellapart.graphs.annotations import PART_NAMES, Level
from tellapart.graphs.graphset import GraphSet
from tellapart.io.annotations.listings import Listing, listing_of_file
from tellapart.io.annotations.matching import PAIR_LEVELS, default_level
from tellapart.io.options import Options
from tellapart.io.sources import File, Folder, PathLike, open_input
from tellapart.io.tables.vocabulary import is_number, part_name
from tellapart.io.text.cells import ANY, has_text
from tellapart.io.text.scanning import scan
from tellapart.io.text.table import Table

_PART_WORD = re.compile("|".join(sorted(PART_NAMES, key=len, reverse=True)), re.IGNORECASE)
_PART_CELL = re.compile(rb'[tv](?:(?<=[\s,;|].)|(?<=[\s,;|]".))(?:rain|est|al)\w*"?[ \t]*[\r\n]')
_WIDEST_TABLE = 3


@dataclass(frozen=True)
class Parts:
    """The items of each part: an array, a list, or one `Listing` for each fold."""

    items: Mapping[Any, Any]
    name: str = "split"
    origin: str = "split"


Found: TypeAlias = Iterator[Parts | Listing]


def read_split_files(
    paths: Sequence[PathLike], graphs: GraphSet, level: Level | None, options: Options
) -> Found:
    """Yield each table of parts, and each group of files that are named for their parts."""
    options = replace(options, target_columns=())
    groups: dict[tuple[str, str], dict[str, list[Listing]]] = {}
    for path in paths:
        with open_input(path) as found:
            if isinstance(found, Folder) and found.name.endswith(".npz"):
                yield _read_arrays(found)
                continue
            files = [found] if isinstance(found, File) else list(found.files.values())
            named = [(file, part) for file in files if (part := _part_of(file))]
            for file, part in named:
                key = (
                    str(PurePosixPath(file.name).parent),
                    _PART_WORD.sub("", file.basename.split(".")[0]),
                )
                folds = groups.setdefault(key, {}).setdefault(part, [])
                folds += _read_part(file, graphs, level or default_level(graphs), options)
            for file in [] if named else files:
                if file.suffix == ".npz" and file is not found:
                    yield from read_split_files([file.name], graphs, level, options)
                elif file.suffix == ".npz":
                    raise file.error("this is no NumPy archive: it may be damaged")
                elif file.suffix == ".json":
                    yield from _read_json(file)
                elif file is found or not file.basename.lower().startswith("readme"):
                    yield listing_of_file(file, graphs, level, options)
    merged = {part: folds for parts in groups.values() for part, folds in parts.items()}
    if len(groups) > 1 and len(merged) == sum(map(len, groups.values())):
        groups = {("", ""): merged}  # No part occurs twice, so these are one split.
    for folder, stem in sorted(groups, key=lambda key: (key[0], len(key[1]), key[1])):
        yield Parts(
            groups[folder, stem], stem.strip("_- ") or PurePosixPath(folder).name or "split"
        )


def _part_of(file: File) -> str | None:
    """Return the part that a file is named for, unless its rows name parts themselves."""
    if file.suffix in (".npz", ".json") or not (part := part_name(file.basename)):
        return None
    return None if len(_PART_CELL.findall(file.head[:4096].lower() + b"\n")) > 1 else part


def _read_arrays(archive: Folder) -> Parts:
    from tellapart.io.formats.npy import read_array

    arrays = {name: read_array(file) for name, file in archive.files.items() if part_name(name)}
    return Parts(arrays, PurePosixPath(archive.name).stem, archive.name)


def _read_json(file: File) -> Found:
    try:
        content = json.loads(file.read())
    except (ValueError, RecursionError) as error:
        raise file.error(f"this is not JSON: {error}") from None
    for parts in content if isinstance(content, list) else [content]:
        if not isinstance(parts, dict) or not all(isinstance(v, list) for v in parts.values()):
            raise file.error('expected lists of items by part, as in {"train": [0], "test": [1]}')
        yield Parts(parts, origin=file.name)


def _read_part(file: File, graphs: GraphSet, level: Level, options: Options) -> list[Listing]:
    """Return the part's items in each fold: a table is one fold, and so is a long line of ids."""
    cells = scan(file, ANY)
    starts, widths = cells.starts, np.diff(cells.starts)
    if not len(widths):
        raise file.error("the file holds no rows of data")
    # Rows of numbers only; any above them are a title.
    rows = cells.rows(12) if has_text(cells.values) else []
    skipped = next((k for k, row in enumerate(rows) if all(map(is_number, row))), len(rows))
    lengths = widths[skipped:]
    are_pairs = level in PAIR_LEVELS and lengths.max(initial=0) <= _WIDEST_TABLE
    is_table = (
        are_pairs
        or lengths.max(initial=0) <= 1
        or (skipped == len(rows) and skipped > 0)
        or (
            lengths.min() == lengths.max()
            and len(lengths) > lengths[0]
            and (lengths[0] <= _WIDEST_TABLE or skipped > 0)
        )
    )
    if lengths.max(initial=0) == 1 and not rows:  # One whole number a line leaves nothing to guess.
        return [Listing(Table(cells, cells.values[:, None], ANY), (0,))]
    if is_table:
        listing = listing_of_file(file, graphs, level, options)
        return [listing if listing.id_columns else replace(listing, id_columns=(0,))]
    folds = (
        cells.values[starts[row] : starts[row + 1], None] for row in range(skipped, len(widths))
    )
    return [
        Listing(Table(cells, fold, ANY, kept=np.full(len(fold), row)), (0,))
        for row, fold in enumerate(folds, skipped)
    ]
