"""Which format a file or folder is in, from its name and its first lines."""

import re
from itertools import islice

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
_STARTS = re.compile(
    rb"(?P<npy>\x93NUMPY)|\s*+(?:(?P<mtx>(?i:%%MatrixMarket))|(?P<graphml><(?:\?xml|graphml|!))"
    rb"|(?P<graph6>>>(?:graph|sparse|digraph)6<<))"
    rb"|(?:\s*+(?:c\b|Creator|Version|#)[^\r\n]*+)*+\s*+"
    rb"(?:(?P<dimacs>p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d+)|(?P<gml>graph[ \t]*(?:[\[\r\n]|\Z)))"
)
"""How the formats that name themselves begin. DIMACS and GML may have remarks first."""

_LINE = re.compile(rb"\S[^\r\n]*")
_SAMPLED_LINES = 40
_GRAPH6 = re.compile(rb"([:&+]?)([?-~]+)")
_LETTER = re.compile(rb"[A-Za-z]")
_SMILES = re.compile(
    rb"(Cl|Br|[BCNOPSFI]|\[[\w@+:-]{1,12}\])(Cl|Br|[BCNOPSFIbcnops*=#$:/\\.()%\d-]|\[[\w@+:*-]{1,12}\])*|[cnos]\d[\w=#$:/\\.()%@+\[\]-]{4,}"
)
_SEPARATORS = re.compile(rb'[\s,;"]+')
_PAPERWORK = re.compile("(?i)readme|licen[cs]e")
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
    files = {path: file for path, file in folder.files.items() if not _PAPERWORK.search(path)}
    for candidates in (list(files), [path for path in files if "/" not in path]):
        if len(candidates) == 1:
            return files[candidates[0]]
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
    if (start := _STARTS.match(file.head)) and start.lastgroup:
        return start.lastgroup
    for format, suffixes in _SUFFIXES.items():
        if file.suffix in suffixes:
            return format
    found = (line[0].rstrip() for line in _LINE.finditer(file.head))
    lines = list(islice((line for line in found if line[0] not in b"#%"), _SAMPLED_LINES))
    is_cut = not file.is_short and len(lines) < _SAMPLED_LINES  # Then so may the last line be.
    if (
        lines
        and _is_graph6(lines[0], whole=len(lines) > 1 or not is_cut)
        and 2 * sum(bool(_GRAPH6.fullmatch(line)) for line in lines) >= len(lines)
    ):
        return "graph6"
    if _is_gin(lines, is_cut):
        return "gin"
    if not _LETTER.search(b"".join(lines)):
        return "edgelist"
    is_named = b"smiles" in b" ".join(lines[:4]).lower()
    return "smiles" if is_named or _holds_smiles(lines) else "edgelist"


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


def _is_gin(lines: list[bytes], is_cut: bool) -> bool:
    """Whether lines start with a count, then ``nodes class``, then ``tag degree neighbor...``."""
    if len(lines) < 3 or not lines[0].isdigit():
        return False
    graph, *nodes = (line.split() for line in lines[1:])
    if len(graph) != 2 or not graph[0].isdigit() or len(nodes[0]) < 2:
        return False
    degree = nodes[0][1]
    fits = degree.isdigit() and len(degree) < 9 and len(nodes[0]) >= int(degree) + 2
    return (fits or (is_cut and len(nodes) == 1)) and any(
        len(row) > 2 and row[1].isdigit() for row in nodes
    )


def _holds_smiles(lines: list[bytes]) -> bool:
    """Whether most lines have one molecule, and not only short ones that may be names."""
    spare, is_plain = len(lines) - max(1, 0.8 * (len(lines) - 3)), False
    for line in lines:
        found = list(filter(is_smiles, _SEPARATORS.split(line[:2000])[:40]))
        is_plain = is_plain or any(len(cell) > 3 or cell == line for cell in found)
        if (spare := spare - (len(found) != 1)) < 0:
            return False
    return is_plain
