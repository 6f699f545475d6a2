"""Users store fingerprints: a change here needs a new FINGERPRINT_SCHEME."""

import networkx as nx
import pytest
from hypothesis import given, settings

import tellapart as ta
from tests import plain
from tests.models import naive_hashes as naive
from tests.plain import build
from tests.refinement import naive_fingerprints

LABELLED = plain.undirected(
    5, [(0, 1, "a"), (0, 1, "b"), (1, 2, 2.5), (2, 0, "a"), (3, 3, "a")], ["C", "C", 7, (1, 2), "C"]
)
PINNED = {
    "spd-wl": ("1d6fd62bf2efc70276e0c6f3a35594c2", "0dfbb6433aa63a76f38baf62060a0bea"),
    "rd-wl": ("21f2a7b0272845801b4180f97d64cbab", "16b22036463b84ba98e7693f583f9a84"),
    "marked-wl": ("1a472960961a766652c66aac06ba3140", "b72cd64405e89f388cf2ee4b7724b7ec"),
    "deleted-wl": ("474fffd10701c34b708d177e52f81791", "c3e792113add8aaddd9f52fb3c007ece"),
    "ego-wl:2": ("2287163353c6e6feb1698c9a09776b65", "f992cc0135568df96f9b9c60f7872bc7"),
    "2-wl": ("b4118c0f4a0170b438683b9042e33c7f", "fdf09c797b352585751102fc370597fe"),
    "3-wl": ("6f2a43c07ca6a4c427793e593c4a464a", "4b48a33dca2f40871db2588185988b74"),
    "2-fwl": ("8392d12c98640d44d773db0dcf99335a", "29b05203a5b7e0e16299f3854cfdc575"),
    "3-fwl": ("1ea956bf729cf90b6b939fe59656b6f0", "94e086933cddc035e141b6e9b091736a"),
    "iso": ("4ccefc762322509158efaf9aa3475f76", "9cd09365a715d575f3e777f3a9c7068b"),
    "wl+walks:8": ("3808952eb87fcfa08ab13e1c1fd2ff73", "959f22df3415a9a9ea2657a3735bc396"),
    "wl+rwse:8": ("a64c84d73917adc6b7c3c8b9c384026b", "abbf47cfc19bb5f50b19f0c4475d476e"),
    "wl+cycles:6": ("5ecbc9f40483f86893d112716ea159de", "c9721ebc1a3d9483ea9444bef6ac9cd9"),
    "wl+cliques:4": ("1873facfe03b2c7f69478d30e02150f4", "10ec1ef29dbe55f7de42bb503dbe3f48"),
    "wl+resistance": ("87a79e473ee8986e4458845f5d564498", "5b0efa431a1dc1e45fcfd6d9123323cd"),
    "wl+pair-resistance": ("f135cffb2267bae18aa20bfafc8b3309", "b7b88830cbc2019d757972b9a126634b"),
    "wl+virtual-node": ("3b476bb0109940ac5e3ec95331824cc6", "ca5f434aab3674d1bd1ada461bb89e71"),
}


@pytest.mark.parametrize("model", PINNED)
def test_pinned_values(model):
    assert ta.FINGERPRINT_SCHEME == 1
    assert tuple(ta.fingerprint([ta.read("decalin"), build(LABELLED)], model)) == PINNED[model]


def test_pinned_canonical_orders():
    """Colors settle none of these graphs, so this fails if igraph's bliss orders nodes anew."""
    graphs = [ta.as_graphs(nx.frucht_graph()), *map(ta.read, ("shrikhande", "cfi"))]
    assert ta.fingerprint([*graphs, ta.generators.paley(11)], "iso").tolist() == [
        "94e5dec6cddf6a41ef9abeb06dde256d",
        "7096eaac8e0e324b1bbf4caca2a1cf32",
        "c971306ae8edaa5d19716ee0f0a61768",
        "477025240081d884b463cedcf2ae6fa3",
        "4f28b87982ccc9ab945773a9699674fe",
    ]


def test_pinned_node_values():
    found = [ta.node_fingerprint("decalin", m, depth=3)[0] for m in ("spd-wl", "2-fwl", "ego-wl:1")]
    assert found == [
        "185371150e55870c7ba2f26acfe162ff",
        "8980dda002473f8c90816a9a552068c7",
        "93459e034dca97178fc805007897721c",
    ]


@settings(max_examples=15)
@given(plain.graphs(max_nodes=4, min_nodes=1))
def test_the_specification(graph):
    def found(model, depth=None):
        return ta.fingerprint(build(graph), model, depth)[0]

    assert found("spd-wl") == naive.spd_wl(graph)
    assert found("marked-wl", 3) == naive.subgraphs(graph, False, 3)
    assert found("deleted-wl", 3) == naive.subgraphs(graph, True, 3)
    for order in (2, 3):
        assert found(f"{order}-wl") == naive.tuples(graph, order, False)
        assert found(f"{order}-fwl") == naive.tuples(graph, order, True)
    walks = map(tuple, ta.closed_walks(build(graph), 3).tolist())
    assert found("wl+walks:3") == naive_fingerprints.fingerprint(naive.with_node_keys(graph, walks))


def test_iso_has_no_depth_and_no_node_fingerprints():
    with pytest.raises(ta.InputError, match="leave the depth out"):
        ta.fingerprint("prism", "iso", 2)
    with pytest.raises(ta.InputError, match="orbits"):
        ta.node_fingerprint("prism", "iso", depth=2)
