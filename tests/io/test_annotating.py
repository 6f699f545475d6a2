import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import tellapart as ta
from tellapart.io.annotating import annotate
from tests.io import naive, samples

SPLIT = {"train": [0, 1], "test": [2, 3]}


@pytest.fixture
def path(write):
    """A path whose nodes are 10, 20, 30 and 40."""
    return ta.read(write("20 10\n20 30\n40 30\n", "edges.txt"))


@pytest.fixture
def four():
    return ta.as_graphs([nx.path_graph(size) for size in (2, 3, 4, 5)])


@pytest.mark.parametrize(
    "text",
    [
        "40 b\n10 a\n30 a\n",
        "node,label\n10,a\n20,\n30,a\n40,b\n",
        "Labels of 2024\n\nwho;what\n010;a\n030;a\n040;b\n020;NA\n",
        "class\tsize\tnode id\na\t1\t10\na\t2\t30\nb\t3\t40\na\t1\t10\n",
        ",node,label\n0,10.0,a\n1,30.0,a\n2,40.0,b\n",
        "# node label\n10 a\n20\n30 a\n40 b\n",
    ],
)
def test_target_files_are_matched_by_id(write, path, text):
    graphs = annotate(path, targets=write(text))
    assert (graphs.targets.level, naive.targets(graphs)) == ("node", ["a", None, "a", "b"])


@pytest.mark.parametrize(
    "targets",
    [
        [1, None, 1, 2.5],
        np.array([[1], [np.nan], [1], [2.5]]),
        {40: 2.5, "10": 1, 30: 1},
        pd.Series([2.5, 1, 1], [40, 30, 10]),
        pd.Series([1, pd.NA, 1, 2.5], [10, 20, 30, 40], dtype="Float64"),
        pd.DataFrame({"y": [2.5, 1, 1], "node": [40, 30, 10]}),
        pd.DataFrame({"y": [2.5, 1, 1], "z": list("abc")}, [40, 30, 10]),
    ],
)
def test_targets_in_memory(path, targets):
    assert naive.targets(annotate(path, targets=targets)) == [1, None, 1, 2.5]


def test_an_infinite_target_is_refused(write, four):
    for targets in ([0.5, 1.2, np.inf, None], write("0 0.5\n1 1.2\n2 inf\n")):
        with pytest.raises(ta.InputError, match="infinite"):
            annotate(four, targets=targets)


def test_the_level_follows_the_length(path, four):
    for graphs, length, level in [
        (path, 4, "node"),
        (path, 3, "edge"),
        (path, 1, "graph"),
        (four, 4, "graph"),
        (four, 14, "node"),
        (four, 10, "edge"),
    ]:
        assert annotate(graphs, targets=np.arange(length)).targets.level == level
    with pytest.raises(ta.InputError, match="5 rows for 4 graphs"):
        annotate(four, targets=np.arange(5))


def test_a_file_without_ids_says_that_it_was_matched_in_order(write, path, four):
    for text in ("a\nb\na\nb\n", "label\na\nb\na\nb\n"):
        graphs = annotate(four, targets=write(text))
        assert naive.targets(graphs) == list("abab")
        assert "in order" in graphs.source.assumptions[0]
    with pytest.raises(ta.InputError, match="add a column of node ids"):
        annotate(path, targets=write("a\nb\na\nb\n"))


def test_several_tasks_and_chosen_columns(write, four):
    table = write("graph,gap,energy,set\n0,1.5,2,train\n1,,3,train\n2,1,4,test\n3,1,5,test\n")
    graphs = annotate(four, targets=table)
    assert (graphs.targets.names, naive.parts(graphs)) == (("gap", "energy"), [SPLIT])
    assert naive.targets(annotate(four, targets=table, target_columns="energy")) == [2, 3, 4, 5]


def test_nodes_that_only_the_targets_name_are_isolated(write, path):
    graphs = annotate(path, targets=write("10 0\n20 0\n25 1\n30 0\n40 0\n"))
    assert (naive.node_ids(graphs), naive.targets(graphs)) == (
        [10, 20, 25, 30, 40],
        [0, 0, 1, 0, 0],
    )
    assert naive.arcs(graphs, named=True) == naive.arcs(path, named=True)
    assert "isolated" in graphs.source.notes[0]


@pytest.mark.parametrize(
    ("edges", "text", "message"),
    [
        ("0 1\n1 2\n", "1 a\n2 b\n3 a\n", "line 3: .*count from 1 and its ids from 0"),
        ("1 2\n2 3\n", "0 a\n1 b\n2 a\n", "line 1: .*count from 0 and its ids from 1"),
        ("0 1\n1 2\n", "70 a\n80 b\n", "line 1: .*has no node 70"),
        ("0 1\n1 2\n", "0 a\n1 b\n0 b\n", "line 3: an earlier row"),
        ("0 1\n1 2\n", "id,y\n0,1\n1,2\n2,3\nTotal,6\n", "line 5: expected an id, not 'Total'"),
    ],
)
def test_targets_that_do_not_match(write, edges, text, message):
    with pytest.raises(ta.InputError, match=message):
        ta.read(write(edges, "edges.txt"), targets=write(text))


@pytest.mark.parametrize(
    "split",
    [
        SPLIT,
        {"train_mask": np.arange(4) < 2, "test_mask": [False, False, True, True]},
        {"train": np.array([1, 1, 0, 0]), "test": range(2, 4)},
        {"test": [30, 40]},
        ["train", "Training", "test", "TEST"],
        np.array(["train", "train", "test", "test"]),
        {10: "train", 20: "train", 30: "test", 40: "test"},
        pd.Series(["test", "test", "train", "train"], [40, 30, 20, 10]),
        ([0, 1], [2, 3]),
        [SPLIT],
    ],
)
def test_splits_in_memory(path, split):
    assert naive.parts(annotate(path, split=split)) == [SPLIT]


def test_several_splits(four):
    other, masks = (
        {"train": [2, 3], "test": [0, 1]},
        np.array([[1, 0], [1, 0], [0, 1], [0, 1]], bool),
    )
    for split in (
        [SPLIT, other],
        {"train": masks, "test": ~masks},
        {"train": masks.T, "test": ~masks.T},
        {"train": [[0, 1], [2, 3]], "test": [[2, 3], [0, 1]]},
        iter([(np.arange(2), np.arange(2, 4)), (np.arange(2, 4), np.arange(2))]),
        [1, 1, 2, 2][::-1],
    ):
        assert naive.parts(annotate(four, split=split)) == [SPLIT, other]


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({"s/train.csv": "0\n1\n", "s/test.csv": "id\n2\n3\n", "s/README": "text"}, 1),
        ({"s/x_train.txt": "0,1\n1,0\n", "s/x_test.txt": "2,3\n3 2\n"}, 2),
        (
            {
                f"s/{p}_idx-{k}.txt": "\n".join(map(str, SPLIT[p]))
                for p in SPLIT
                for k in (1, 2, 10)
            },
            3,
        ),
        (
            {"s/parts.csv": "id;a;b\n3;test;test\n2;test;test\n1;train;train\n0;train;train\n"},
            2,
        ),
        ({"s/masks.csv": "graph,train,test\n0,1,0\n1,1,0\n2,0,1\n3,0,1\n"}, 1),
        ({"s/parts.json": json.dumps([SPLIT, SPLIT])}, 2),
    ],
)
def test_split_files(write, tmp_path, four, files, count):
    paths = [
        write(text, name)
        for name, text in files.items()
        if "README" not in name or not write(text, name)
    ]
    assert naive.parts(annotate(four, split=tmp_path / "s")) == [SPLIT] * count
    assert naive.parts(annotate(four, split=paths)) == [SPLIT] * count


def test_split_files_for_graphs_that_count_from_one(write, tmp_path):
    for name, text in samples.TU.items():
        write(text, f"tu/{name}")
    for train, test in (("1\n2\n", "3\n"), ("0\n1\n", "2\n")):
        graphs = ta.read(tmp_path / "tu", split=[write(train, "train"), write(test, "test")])
        assert naive.parts(graphs) == [{"train": [0, 1], "test": [2]}]


def test_a_split_that_matches_nothing_is_an_error(write, path):
    for split in (
        {"train": [7], "test": [8]},
        write("0 train\n1 test\n"),
        write("0\n1\n", "test.txt"),
        {"test": [True, False]},
    ):
        with pytest.raises(ta.InputError):
            annotate(path, split=split)


def test_masks_in_numpy_archives(tmp_path, four):
    for name in ("a", "b"):
        np.savez(tmp_path / name, train_mask=np.arange(4) < 2, test_mask=np.uint8([0, 0, 1, 1]))
    assert naive.parts(annotate(four, split=tmp_path)) == [SPLIT] * 2


def test_own_targets_stay_unless_overridden():
    graphs = annotate("csl", split={"test": [0]})
    assert (graphs.targets.names, len(graphs.splits[0].parts["train"])) == (("skip class",), 149)
    assert annotate(graphs, targets=np.zeros(150)).splits == graphs.splits
    as_nodes = annotate(graphs, task="node")
    assert (as_nodes.targets, as_nodes.splits) == (None, ())


def test_edge_targets(write, path):
    assert naive.targets(annotate(path, targets=write("30 40 c\n10 20 a\n"), task="edge")) == [
        "a",
        None,
        "c",
    ]
    assert annotate(path, targets=write("source,target,y\n10,20,1\n")).targets.level == "edge"
    assert naive.targets(annotate(path, targets={(30, 20): 5})) == [None, 5, None]
    with pytest.raises(ta.InputError, match=r"line 1: there is no edge \(10, 40\)"):
        annotate(path, targets=write("10 40 a\n"), task="edge")


def test_edge_targets_for_both_directions_must_agree():
    graphs = ta.as_graphs([(0, 1), (1, 2), (1, 0), (2, 1)])
    assert naive.targets(annotate(graphs, targets=[5, 6, 5, 6], task="edge")) == [5, 6]
    with pytest.raises(ta.InputError, match="another target"):
        annotate(graphs, targets=[5, 6, 5, 7], task="edge")


def test_a_target_column_of_an_edge_list_is_no_feature(write):
    table = write("u,v,sign,split\n0,1,5,train\n1,0,5,train\n1,2,7,test\n")
    assert ta.read(table).arcs.labels is not None
    with pytest.raises(ta.InputError, match="also a feature"):
        annotate(ta.read(table), targets=table, task="edge")
    for options in (
        {"task": "edge"},
        {"task": "edge", "targets": table},
        {"target_columns": "sign", "edge_attr": "sign"},
    ):
        graphs = ta.read(table, **options)
        assert (graphs.arcs.labels, naive.targets(graphs)) == (None, [5, 7])
        assert naive.parts(graphs) == [{"train": [0], "test": [1]}]


def test_links(write, path):
    pairs = [[0, 3], [1, 2]]
    for targets, labels in [
        (write("10 40 0\n20 30 1\n"), [0, 1]),
        (write("10,40\n20,30\n", "bare"), [1, 1]),
        ([(10, 40, 0), (20, 30, 1)], [0, 1]),
        ((np.array([[10, 40], [20, 30]]), [0, 1]), [0, 1]),
    ]:
        graphs = annotate(path, targets=targets, task="link")
        assert (graphs.targets.pairs.tolist(), naive.targets(graphs)) == (pairs, labels)
    for split in ({"train": [1], "test": [0]}, {"train": [(30, 20)], "test": [(40, 10)]}):
        assert naive.parts(annotate(graphs, split=split)) == [{"train": [1], "test": [0]}]
    assert annotate(path, task="link").targets is None


def test_a_split_can_list_the_links(write, path):
    files = [write("10 20 1\n10 30 0\n", "train.txt"), write("30 40 1\n", "test.txt")]
    graphs = annotate(path, task="link", split=files)
    assert (graphs.targets.pairs.tolist(), naive.targets(graphs)) == (
        [[0, 1], [0, 2], [2, 3]],
        [1, 0, 1],
    )
    assert naive.parts(graphs) == [{"train": [0, 1], "test": [2]}]
