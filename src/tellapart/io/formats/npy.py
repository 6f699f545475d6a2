"""NumPy's ``.npy``: graph6 strings as BREC has them, edges, or matrices. Never pickles."""

import io
import math
import tokenize
import warnings
from dataclasses import replace

import numpy as np
from numpy.lib import format as npy_format

from tellapart.graphs.graphset import GraphSet
from tellapart.io.formats.graph6 import parse_lines
from tellapart.io.memory import arrays
from tellapart.io.options import Options
from tellapart.io.sources import File
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError


def read(file: File, options: Options) -> GraphSet:
    """Read an array. Strings are graphs, taken row by row."""
    array = read_array(file)
    if array.dtype.kind in "SU":
        try:
            lines = array.astype("S").reshape(-1).tolist()
        except UnicodeError:
            raise file.error("its strings are not graph6") from None
        graphs = parse_lines(b"\n".join(line.strip() for line in lines), 1, file.name)[0]
        if len(graphs) != array.size or not array.size:
            raise file.error("each of its strings must be one graph in graph6")
    else:
        try:
            graphs = arrays.convert([array], replace(options, format=None))
        except InputError as error:
            raise file.error(str(error)) from None
    return replace(graphs, source=replace(graphs.source, name=file.basename, format="npy"))


def read_array(file: File) -> Array:
    """Return the array of a file, once its header is known to fit its bytes."""
    content = file.read()
    stream = io.BytesIO(content)
    try:
        with warnings.catch_warnings(action="ignore"):
            is_first = npy_format.read_magic(stream) == (1, 0)
            read_header = (
                npy_format.read_array_header_1_0 if is_first else npy_format.read_array_header_2_0
            )
            shape, by_columns, dtype = read_header(stream)
        if dtype.kind not in "biufSU":
            kind = "pickled objects, which are never loaded" if dtype.hasobject else dtype
            raise file.error(f"it holds {kind}: save numbers or text")
        if (
            min(shape, default=0) < 0
            or math.prod(shape) * dtype.itemsize != len(content) - stream.tell()
        ):
            raise file.error(f"its header promises the shape {shape}, which does not fit its size")
        array = np.frombuffer(content, dtype, math.prod(shape), stream.tell())
        array = array.reshape(shape, order="F" if by_columns else "C")
    except InputError:
        raise
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError) as error:
        raise file.error(f"this is not a NumPy array: {str(error).splitlines()[0][:80]}") from None
    return array.astype(dtype.newbyteorder("="), copy=False)
