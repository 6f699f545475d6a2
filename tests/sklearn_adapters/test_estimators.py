"""Both transformers inside scikit-learn's own machinery, on every kind of input."""

import os
import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

import tellapart as ta
from tellapart.sklearn import WLKernel, WLVectorizer

BOTH = pytest.mark.parametrize("estimator", [WLKernel, WLVectorizer])
TARGETS = np.arange(24) % 2


@pytest.fixture(scope="module")
def graphs():
    """Trees in which the class is whether the label "y" occurs."""
    made = [nx.random_labeled_tree(6 + seed // 8, seed=seed) for seed in range(24)]
    for graph, target in zip(made, TARGETS, strict=True):
        nx.set_node_attributes(graph, {u: "xy"[target * (u % 2)] for u in graph}, "a")
    return made


def object_array(items):
    return np.fromiter(items, object, len(items))


def as_pyg(graphs):
    import torch
    from torch_geometric.data import Data

    return [
        Data(
            x=torch.tensor([[label == "y"] for _, label in g.nodes("a")]).float(),
            edge_index=torch.tensor(list(g.to_directed().edges)).T,
        )
        for g in graphs
    ]


def as_series(graphs):
    import pandas as pd

    return pd.Series(object_array(graphs), index=range(100, 100 + len(graphs)))


def as_grakel(graphs):
    return [[nx.to_dict_of_lists(g), dict(g.nodes("a"))] for g in graphs]


FORMS = {
    "list": (list, "a"),
    "object array": (object_array, "a"),
    "column": (lambda graphs: object_array(graphs)[:, None], "a"),
    "series": (as_series, "a"),
    "set": (lambda graphs: ta.as_graphs(graphs, node_attr="a"), None),
    "list of sets": (lambda graphs: list(ta.as_graphs(graphs, node_attr="a")), None),
    "pyg": (as_pyg, None),
    "pyg array": (lambda graphs: object_array(as_pyg(graphs)), None),
    "grakel": (as_grakel, None),
    "grakel array": (lambda graphs: np.array(as_grakel(graphs), object), None),
}


@pytest.mark.parametrize("form", FORMS)
def test_cross_validation_equals_that_of_the_whole_gram_matrix(graphs, form):
    convert, name = FORMS[form]
    noisy = np.where(np.arange(24) % 5, TARGETS, 1 - TARGETS)
    gram = WLKernel(node_attr="a").fit_transform(graphs)
    options = {"cv": 3, "scoring": "roc_auc", "error_score": "raise"}
    expected = cross_val_score(SVC(kernel="precomputed"), gram, noisy, **options)
    for pipeline in (
        make_pipeline(WLKernel(node_attr=name), SVC(kernel="precomputed")),
        make_pipeline(WLVectorizer(node_attr=name), SVC(kernel="linear")),
    ):
        scores = cross_val_score(pipeline, convert(graphs), noisy, **options)
        assert scores == pytest.approx(expected)


def test_grid_search_finds_the_model_that_works():
    csl = ta.read("csl")[:60]
    pipeline = make_pipeline(WLKernel(normalize=True), SVC(kernel="precomputed"))
    grid = {"wlkernel__model": ["wl", "wl+walks:8"], "wlkernel__depth": np.arange(1, 3)}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise")
    search.fit(csl, csl.targets.values[:, 0])
    assert (search.best_params_["wlkernel__model"], search.best_score_) == ("wl+walks:8", 1)


def test_a_set_splits_into_sets():
    csl = ta.read("csl")
    _, test, _, targets = train_test_split(csl, csl.targets.values, test_size=30, random_state=0)
    assert isinstance(test, ta.GraphSet)
    assert np.array_equal(test.targets.values, targets)


@BOTH
@pytest.mark.parametrize(
    "check",
    [
        "check_parameters_default_constructible",
        "check_no_attributes_set_in_init",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_mixin_order",
        "check_valid_tag_types",
    ],
)
def test_conventions(estimator, check):
    getattr(estimator_checks, check)(estimator.__name__, estimator())


@BOTH
def test_a_clone_is_unfitted(estimator, graphs):
    fitted = estimator(ta.Model("wl+walks:3"), 2, node_attr=["a"]).fit(iter(graphs))
    assert clone(fitted).get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        clone(fitted).transform(graphs)


def test_a_hashing_pipeline_needs_no_fit(graphs):
    assert make_pipeline(WLVectorizer(n_features=64)).transform(graphs).shape == (24, 64)


def test_data_frame_output(graphs):
    frame = WLKernel().set_output(transform="pandas").fit_transform(graphs[:2])
    assert list(frame.columns) == ["graph0", "graph1"]


def test_pickles_are_small_and_work_in_another_process(graphs, tmp_path):
    kernel, vectorizer = (each(node_attr="a").fit(graphs[:12]) for each in (WLKernel, WLVectorizer))
    features = len(vectorizer.get_feature_names_out())
    assert len(pickle.dumps(vectorizer)) < 16 * features + 1000
    assert len(pickle.dumps(kernel)) < 20 * features + 8 * kernel.counts_.nnz + 1500
    (tmp_path / "fitted").write_bytes(pickle.dumps((kernel, vectorizer, graphs)))
    script = (
        "import pickle; k, v, g = pickle.load(open('fitted', 'rb'));"
        "print([k.transform(g).tolist(), v.transform(g).indices.tolist()])"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "123"}
    expected = [kernel.transform(graphs).tolist(), vectorizer.transform(graphs).indices.tolist()]
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert output.decode().strip() == str(expected)


def test_a_memory_mapped_fit_works(graphs, tmp_path):
    import joblib

    kernel = WLKernel(normalize=True).fit(graphs)
    joblib.dump(kernel, tmp_path / "kernel")
    mapped = joblib.load(tmp_path / "kernel", mmap_mode="r")
    assert np.array_equal(mapped.transform(graphs), kernel.transform(graphs))


@BOTH
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"depth": None}, "depth must be a whole number"),
        ({"depth": -1}, "depth must be a whole number"),
        ({"model": "iso"}, "no features"),
        ({"model": "wll"}, "wll"),
        ({"direction": "in"}, "unknown direction"),
        ({"node_attr": "b"}, "no node has the attribute 'b'"),
        ({"edge_labels": "bond"}, "edge_labels must be True or False"),
    ],
)
def test_bad_parameters_are_named(estimator, options, message, graphs):
    with pytest.raises(ta.InputError, match=message):
        estimator(**options).fit(graphs)


def test_other_refusals(graphs):
    with pytest.raises(ta.InputError, match="did you mean 'optimal-assignment'"):
        WLKernel(kind="optimal_assignment").fit(graphs)
    for width in (0, 2**40):
        with pytest.raises(ta.InputError, match="n_features"):
            WLVectorizer(n_features=width).fit(graphs)
    with pytest.raises(ta.InputError, match="no graphs"):
        WLKernel().fit([])
    with pytest.raises(ta.LimitError, match="depth"):
        WLVectorizer(depth=10**8).fit(graphs[:1])


PATH = [(0, 1), (1, 0), (1, 2), (2, 1)]
MATRIX = [[0, 2, 0, 0], [2, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]


@pytest.mark.parametrize(
    "structure",
    [
        set(PATH),
        PATH + PATH[:1],
        [(*arc, 0.5) for arc in PATH],
        dict.fromkeys(PATH, 1.0),
        {3: [], 0: [1], 1: [0, 2], 2: [1]},
        {0: {1: 1.0}, 1: {0: 1.0, 2: 3.0}, 2: {1: 3.0}},
        MATRIX,
        np.array(MATRIX),
        sparse.csr_matrix(MATRIX),
    ],
)
def test_every_grakel_structure(structure):
    graph = nx.Graph([(0, 1, {"b": "p"}), (1, 2, {"b": "q"})])
    graph.add_nodes_from((u, {"a": label}) for u, label in enumerate("abac"))
    sample = [structure, dict(enumerate("abac")), {(0, 1): "p", (1, 0): "p", (2, 1): "q"}]
    vectorizer = WLVectorizer(node_attr="a", edge_attr="b")
    expected = vectorizer.fit_transform([graph]).toarray()
    assert np.array_equal(vectorizer.transform([sample]).toarray(), expected)


def test_grakel_graph_objects(graphs):
    grakel = pytest.importorskip("grakel")
    objects = grakel.graph_from_networkx(graphs, node_labels_tag="a", as_Graph=True)
    expected = WLKernel(node_attr="a").fit_transform(graphs)
    assert np.array_equal(WLKernel().fit_transform(objects), expected)
    matrices = [
        grakel.Graph(nx.to_numpy_array(g, range(len(g))), dict(g.nodes("a"))) for g in graphs
    ]
    assert np.array_equal(WLKernel().fit_transform(matrices), expected)


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        ([PATH, {0: "a", 1: "b"}], "graph 1 has no label for 2"),
        ([MATRIX, dict(enumerate("abc"))], "graph 1 has no label for 3"),
        ([PATH, {}, {(0, 1): "p"}], "graph 1 has no label for"),
        ([np.ones((2, 3)), {}], "not square"),
        (None, "graph 1 is not"),
    ],
)
def test_bad_grakel_samples_are_named(sample, message):
    with pytest.raises(ta.InputError, match=message):
        WLKernel().fit([[PATH, {}], sample])
