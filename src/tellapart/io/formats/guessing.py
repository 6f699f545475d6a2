"""Which format a file or folder is in, from its name and its first lines."""

import re

from tellapart.io.sources import File, Folder
from tellapart.runtime.errors import InputError

_SUFFIXES = {
    "graph6": (".g6", ".graph6"),
    "sparse6": (".s6", ".sparse6"),
    "digraph6": (".d6", ".digraph6"),
    "smiles": (".smi", ".smiles"),
    "graphml": (".graphml",),
    "gml": (".gml",),
    "mtx": (".mtx",),
    "npy": (".npy",),
    "dimacs": (".col", ".clq", ".gr", ".dimacs"),
    "metis": (".graph", ".metis"),
    "edgelist": (".edgelist", ".edges"),
}
_STARTS = {
    "npy": rb"\x93NUMPY",
    "mtx": rb"(?i)\s*%%MatrixMarket",
    "graphml": rb"\s*<(\?xml|graphml|!)",
    "graph6": rb"\s*>>(graph|sparse|digraph)6<<",
}
_PREAMBLE = re.compile(rb"c\b|Creator|Version|#|\s*$")
_GRAPH6 = re.compile(rb"([:&+]?)([?-~]+)")
_SMILES_HEADER = re.compile(rb"(?i)smiles")
_SMILES = re.compile(
    rb"(Cl|Br|[BCNOPSFI]|\[[\w@+:-]{1,12}\])(Cl|Br|[BCNOPSFIbcnops*=#$:/\\.()%\d-]|\[[\w@+:*-]{1,12}\])*|[cnos]\d[\w=#$:/\\.()%@+\[\]-]{4,}"
)
_UNSAFE = (".pt", ".pth", ".pkl", ".pickle", ".gpickle")
_MARKERS = {"_A.txt": "tu", "num-node-list.csv": "ogb", "out1_graph_edges.txt": "geom-gcn"}


def guess_folder(folder: Folder) -> str | None:
    """Return the format of a folder or archive, or None if it only wraps one file."""
    if (
        folder.files
        and all(path.endswith(".npy") and "/" not in path for path in folder.files)
        and folder.name.lower().endswith((".npz", "input"))
    ):
        return "npz"
    for ending, format in _MARKERS.items():
        if any(path.endswith(ending) for path in folder.files):
            return format
    return None


def only_file(folder: Folder) -> File:
    """Return the one data file of a folder or archive."""
    files = [
        file for path, file in folder.files.items() if not re.search("(?i)readme|licen[cs]e", path)
    ]
    top = [file for path, file in folder.files.items() if "/" not in path and file in files[:50]]
    if len(files) == 1 or len(top) == 1:
        return files[0] if len(files) == 1 else top[0]
    some = ", ".join(list(folder.files)[:3])
    raise InputError(
        f"{folder.name}: it is no TU, OGB or Geom-GCN data set"
        + (f": give one of its files, such as {some}" if files else ", and holds no data file")
    )


def guess_file(file: File) -> str:
    """Return the format of a file. What looks like nothing else is an edge list."""
    if file.suffix in _UNSAFE:
        raise file.error(
            "pickled files can run code, so they are never read: load it yourself, "
            "and pass the graphs to tellapart in Python"
        )
    for format, pattern in _STARTS.items():
        if re.match(pattern, file.head):
            return format
    start = next((line for line in file.head.splitlines() if not _PREAMBLE.match(line)), b"")
    if re.match(rb"p\s+[a-z]+\s+\d+\s+\d+", start):
        return "dimacs"
    if re.match(rb"\s*graph\s*(\[|$)", start):
        return "gml"
    for format, suffixes in _SUFFIXES.items():
        if file.suffix in suffixes:
            return format
    lines = [
        line
        for line in map(bytes.strip, file.head_lines.splitlines()[:200])
        if line and line[:1] not in b"#%"
    ][:40]
    if (
        lines
        and _is_graph6(lines[0], whole=len(lines) > 1 or len(file.head) < 2**15)
        and 2 * sum(bool(_GRAPH6.fullmatch(line)) for line in lines) >= len(lines)
    ):
        return "graph6"
    if _is_gin(lines):
        return "gin"
    if any(map(_SMILES_HEADER.search, lines[:4])) or _holds_smiles(lines):
        return "smiles"
    return "edgelist"


def is_smiles(cell: bytes) -> bool:
    """Return whether a cell is written like a molecule, rather than like a name such as ``C1``."""
    if not _SMILES.fullmatch(cell):
        return False
    closures = re.sub(rb"\[.*?\]|\D", b"", cell)
    return all(closures.count(digit) % 2 == 0 for digit in set(closures)) and not re.fullmatch(
        rb"[A-Za-z]\d+", cell
    )


def _is_graph6(line: bytes, whole: bool) -> bool:
    if not (match := _GRAPH6.fullmatch(line)):
        return False
    size = line[0] - 63
    return (
        bool(match[1])
        or size == 63
        or not whole
        or len(line) == 1 + (size * (size - 1) // 2 + 5) // 6
    )


def _is_gin(lines: list[bytes]) -> bool:
    rows = [line.split() for line in lines]
    if (
        len(rows) < 3
        or len(rows[0]) != 1
        or len(rows[1]) != 2
        or not (rows[0][0] + rows[1][0]).isdigit()
    ):
        return False
    third = rows[2]
    fits = (
        len(third) > 1
        and third[1].isdigit()
        and len(third[1]) < 9
        and len(third) >= int(third[1]) + 2
    )
    return fits and any(len(row) > 2 and row[1].isdigit() for row in rows[2:])


def _holds_smiles(lines: list[bytes]) -> bool:
    rows = [
        [cell for cell in re.split(rb'[\s,;"]+', line[:2000])[:40] if is_smiles(cell)]
        for line in lines
    ]
    return sum(len(row) == 1 for row in rows) >= max(1, 0.8 * (len(rows) - 3)) and any(
        len(cell) > 3 or len(line) == len(cell)
        for row, line in zip(rows, lines, strict=True)
        for cell in row
    )
