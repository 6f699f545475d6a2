"""Files that each list the items of one part, such as ``train.csv``."""

from dataclasses import replace

import numpy as np

from tellapart.graphs.annotations import Level
from tellapart.graphs.graphset import GraphSet
from tellapart.io.listings import Listing, listing_of_file
from tellapart.io.options import Options
from tellapart.io.sources import File
from tellapart.io.text.cells import ANY, has_text, require_text, scan
from tellapart.io.text.layout import is_number
from tellapart.io.text.table import Table

_WIDEST_TABLE = 3


def read_part(file: File, graphs: GraphSet, level: Level, options: Options) -> list[Listing]:
    """Return the part's items in each fold: a table is one fold, and so is a long line of ids."""
    require_text(file)
    cells = scan(file, ANY)
    widths = cells.widths[cells.widths > 0].astype(np.int64)
    starts = widths.cumsum() - widths
    # Rows of numbers only; any above them are a title.
    rows = cells.rows(12) if has_text(cells.values) else []
    skipped = next((k for k, row in enumerate(rows) if all(map(is_number, row))), len(rows))
    lengths = widths[skipped:]
    are_pairs = level in ("edge", "link") and lengths.max(initial=0) <= _WIDEST_TABLE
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
    if is_table:
        listing = listing_of_file(file, graphs, level, replace(options, target_columns=()))
        return [listing if listing.id_columns else replace(listing, id_columns=(0,))]
    return [
        Listing(
            Table(
                cells,
                cells.values[start : start + width, None],
                None,
                (),
                None,
                0,
                np.full(width, row),
            ),
            (0,),
            from_file=True,
        )
        for row, (start, width) in enumerate(zip(starts.tolist(), widths.tolist(), strict=True))
        if row >= skipped
    ]
