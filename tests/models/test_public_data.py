"""The published figures on BREC and on strongly regular graphs."""

import numpy as np
import pytest

import tellapart as ta

BREC = {
    "wl": (0, 0, 0, 0),
    "spd-wl": (16, 14, 41, 12),
    "wl+walks:4": (60, 49, 84, 0),
    "wl+walks:10": (60, 50, 100, 4),
    "wl+resistance": (60, 50, 100, 8),
    "rd-wl": (60, 50, 100, 26),
    "ego-wl:2": (60, 50, 100, 0),
    "deleted-wl": (60, 50, 100, 41),
    "marked-wl": (60, 50, 100, 41),
    "2-fwl": (60, 50, 100, 60),
    "iso": (60, 140, 100, 100),
}
CATEGORY = np.repeat([0, 1, 2, 3, 1], [60, 100, 100, 100, 40])


@pytest.fixture(scope="module")
def brec(data):
    return ta.read(data / "brec" / "brec.g6")


@pytest.mark.parametrize("model", BREC)
def test_brec(brec, model):
    both = [brec, ta.generators.shuffle(brec)]
    colors, copies = ta.refine(both, model).graph_colors.reshape(2, -1)
    assert (colors == copies).all()
    separated = colors[::2] != colors[1::2]
    assert tuple(np.bincount(CATEGORY, separated)) == BREC[model]


def test_canonical_hashes_of_brec(brec):
    hashes = ta.fingerprint([brec, ta.generators.shuffle(brec)], "iso").reshape(2, -1)
    assert (hashes[0] == hashes[1]).all()
    assert len(set(hashes[0])) == 798


def test_the_cubic_tests_on_the_smaller_pairs_of_brec(brec):
    """The benchmark runs them on all pairs."""
    part = brec[brec.sizes.reshape(-1, 2).max(axis=1).repeat(2) <= 30]
    verdicts = {
        model: [found.distinguished for found in ta.compare_pairs(part, model)]
        for model in ("2-fwl", "3-wl", "3-fwl")
    }
    assert verdicts["2-fwl"] == verdicts["3-wl"] != verdicts["3-fwl"]
    assert all(verdicts["3-fwl"])


@pytest.mark.parametrize("family", ["16622", "251256", "261034", "281264", "291467"])
def test_strongly_regular_families(data, family):
    graphs = ta.read(data / "sr" / f"sr{family}.g6")
    assert ta.refine(graphs, "2-fwl").graph_colors.max() == 0
    colors = ta.refine([graphs, ta.generators.shuffle(graphs)], "3-fwl").graph_colors
    assert colors.tolist() == 2 * list(range(len(graphs)))
