"""Finding ids and pairs of nodes, beside plain loops."""

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.io.annotations.pairs import match_pairs
from tellapart.io.tables.ids import Index, Keys

_IDS = st.integers(-2, 6) | st.sampled_from([10**12, -(2**62)])
_PAIRS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), max_size=8)


@given(st.lists(_IDS, unique=True, max_size=6), st.lists(_IDS, max_size=6), st.booleans())
def test_ids_are_found_as_numbers_and_as_text(known, wanted, ordered):
    known = sorted(known) if ordered else known
    expected = [known.index(each) if each in known else -1 for each in wanted]
    for ids in (np.array(known, np.int64), known, list(map(str, known))):
        for keys in (
            Keys(np.array(wanted, np.int64)[:, None]),
            Keys(np.arange(len(wanted))[:, None], [f"{each}.0" for each in wanted]),
        ):
            assert Index(ids).find(keys)[:, 0].tolist() == expected


@given(_PAIRS, _PAIRS, st.booleans())
def test_repeated_pairs_match_in_order(known, wanted, directed):
    key = tuple if directed else frozenset
    expected = set()
    for row, pair in enumerate(wanted):
        items = [item for item, other in enumerate(known) if key(other) == key(pair)] or [-1]
        rows = [each for each, other in enumerate(wanted) if key(other) == key(pair)]
        own = items if rows == [row] else [items[min(rows.index(row), len(items) - 1)]]
        expected |= {(item, row) for item in own}
    graphs = ta.as_graphs(nx.path_graph(3, nx.DiGraph if directed else nx.Graph))
    items, rows = match_pairs(graphs, *(np.array(p, int).reshape(-1, 2) for p in (known, wanted)))
    assert set(zip(items.tolist(), rows.tolist(), strict=True)) == expected
