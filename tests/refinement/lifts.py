"""A strategy for symmetric graphs that 1-WL leaves together."""

from hypothesis import strategies as st

from tests.plain import Plain, undirected


@st.composite
def lifts(draw):
    """Three covers of one small graph, with leaves on one fiber, and a copy of the last."""
    size, sheets, leaves = draw(st.integers(1, 3)), draw(st.integers(2, 5)), draw(st.integers(0, 2))
    node, label = st.integers(0, size - 1), st.integers(1, draw(st.integers(1, 2)))
    base = draw(st.lists(st.tuples(node, node, label), min_size=1, max_size=size + 2))
    labels = [x for _ in range(size) for x in [draw(label)] * sheets] + [1] * leaves * sheets
    turns = st.sampled_from([[(i + s) % sheets for i in range(sheets)] for s in range(sheets)])
    directed, graphs = draw(st.booleans()), []
    for _ in range(3):
        rows = [(leaf % sheets, leaf, 1) for leaf in range(size * sheets, len(labels))]
        for u, v, x in base:
            images = draw(turns | st.permutations(range(sheets)))
            rows += [(u * sheets + i, v * sheets + j, x) for i, j in enumerate(images)]
        graphs.append(
            Plain(tuple(labels), tuple(rows)) if directed else undirected(len(labels), rows, labels)
        )
    return [*graphs, graphs[-1].relabelled(draw(st.permutations(range(len(labels)))))]
