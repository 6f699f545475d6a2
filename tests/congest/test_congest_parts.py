from itertools import permutations

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart import congest
from tellapart.congest.expanders import sample_expander
from tellapart.congest.sorting import sorting_steps
from tellapart.congest.timetables import Routes, Timetable
from tellapart.congest.topology import depths_from
from tests import plain
from tests.congest.naive_congest import is_wl_step, neighbors_of, networks

BANDWIDTHS = st.integers(1, 12)


def as_networkx(graph):
    return nx.Graph(dict(enumerate(neighbors_of(graph))))


def trees_of(graph):
    return congest.run(graph, congest.flood, width=1, precision=1).outputs


@given(networks(connected=True, min_nodes=2), st.data())
def test_flood_builds_the_breadth_first_tree_in_one_more_round_than_its_depth(graph, data):
    root = data.draw(st.integers(0, graph.num_nodes - 1))
    result = congest.run(graph, lambda node: congest.flood(node, root), width=1, precision=1)
    depths, neighbors = nx.shortest_path_length(as_networkx(graph), root), neighbors_of(graph)
    parents = {u: min(v for v in neighbors[u] if depths[v] < d) for u, d in depths.items() if d}
    for u, tree in enumerate(result.outputs):
        assert parents.get(u) == (None if tree.parent is None else neighbors[u][tree.parent])
        children = [neighbors[u][port] for port in tree.children]
        assert children == sorted(v for v in parents if parents[v] == u)
    assert result.rounds == max(depths.values()) + 1


@given(networks(connected=True, min_nodes=2), BANDWIDTHS, st.text("01", min_size=1, max_size=40))
def test_downcast_takes_exactly_its_bound(graph, bandwidth, message):
    def program(node):
        return congest.downcast(node, node.input, None if node.id else message, len(message))

    result = congest.run(graph, program, width=1, precision=bandwidth, inputs=trees_of(graph))
    assert result.outputs == [message] * graph.num_nodes
    reach = nx.eccentricity(as_networkx(graph), 0)
    assert result.rounds == -(-len(message) // bandwidth) + reach - 1


@given(networks(connected=True, min_nodes=2), BANDWIDTHS, st.data())
def test_upcast_gathers_records_of_any_length_within_its_bound(graph, bandwidth, data):
    bodies = [data.draw(st.text("01", max_size=15)) for _ in range(graph.num_nodes)]
    records = [congest.encode(len(body), 4) + body for body in bodies]

    def program(node):
        return congest.upcast(node, node.input, records[node.id], 4, lambda head: int(head, 2))

    result = congest.run(graph, program, width=1, precision=bandwidth, inputs=trees_of(graph))
    assert sorted(result.outputs[0].records) == sorted(records)
    total = len("".join(records)) + 2 * len(records)
    assert result.rounds <= -(-total // bandwidth) + nx.eccentricity(as_networkx(graph), 0) - 1


@given(networks(connected=True), BANDWIDTHS)
def test_scatter_answers_each_record(graph, bandwidth):
    def program(node):
        gathered = yield from congest.upcast(node, node.input, congest.encode(node.id, 3))
        answers = "".join(record + "1" for record in gathered.records)
        return int((yield from congest.scatter(node, node.input, gathered, answers, 4)), 2)

    result = congest.run(graph, program, width=1, precision=bandwidth, inputs=trees_of(graph))
    assert result.outputs == [2 * node + 1 for node in range(graph.num_nodes)]


@given(networks(connected=True, max_nodes=11), BANDWIDTHS, st.data())
def test_tokens_are_routed_sorted_and_ranked(graph, bandwidth, data):
    size, options = graph.num_nodes, {"bits": 3, "width": 1, "precision": bandwidth}
    keys = [data.draw(st.lists(st.integers(0, 7), max_size=3)) for _ in range(size)]
    every, most = sorted(key for own in keys for key in own), max(map(len, keys))
    expected = [every[node * most : (node + 1) * most] for node in range(size)]
    assert congest.sort_tokens(graph, keys, **options).outputs == expected
    ranks = [[sorted(set(every)).index(key) for key in own] for own in keys]
    assert congest.rank_tokens(graph, keys, **options).outputs == ranks
    tokens = [[(data.draw(st.integers(0, size - 1)), key) for key in own] for own in keys]
    routed = congest.route_tokens(graph, tokens, **options)
    flat = sorted(token for own in tokens for token in own)
    assert routed.outputs == [[key for goal, key in flat if goal == u] for u in range(size)]
    distances = dict(nx.shortest_path_length(as_networkx(graph)))
    hops = sum(distances[u][goal] for u, own in enumerate(tokens) for goal, _ in own)
    assert routed.total_bits == hops * (3 + congest.bits_for(size))


def test_tokens_refuse_bad_input():
    options = {"bits": 3, "width": 1, "precision": 4}
    with pytest.raises(congest.DisconnectedError):
        congest.sort_tokens(nx.empty_graph(2), [[1], [2]], **options)
    for tokens in ([[(2, 1)], []], [[(1, 8)], []], [[]]):
        with pytest.raises(ta.InputError):
            congest.route_tokens(nx.path_graph(2), tokens, **options)
    assert congest.rank_tokens(nx.Graph(), [], **options).outputs == []


def naive_slots(graph, goals):
    distances = dict(nx.shortest_path_length(graph))
    places, slots = {u: u for u, goal in enumerate(goals) if goal >= 0}, 0
    while places:
        used, slots = set(), slots + 1
        for source, place in sorted(places.items()):
            left = distances[goals[source]]
            hop = place, min(v for v in graph[place] if left[v] < left[place])
            if hop not in used:
                used.add(hop)
                places[source] = hop[1]
        places = {source: place for source, place in places.items() if place != goals[source]}
    return slots


@pytest.mark.parametrize(
    "make",
    [
        lambda: sample_expander(2, 0),
        lambda: sample_expander(13, 0),
        lambda: sample_expander(70, 0),
        lambda: nx.wheel_graph(20),
        lambda: nx.barbell_graph(8, 3),
    ],
)
def test_timetables_match_token_by_token_routing(make):
    graph = ta.as_graphs(make())
    steps = sorting_steps(graph.num_nodes)
    expected = [naive_slots(as_networkx(graph), goals.tolist()) for goals in steps]
    assert Timetable(Routes(graph, "a test"), steps).slots == expected


@pytest.mark.parametrize(("size", "least", "most"), [(64, 3, 5), (256, 4, 6), (1024, 5, 7)])
def test_steps_on_random_virtual_edges_take_few_slots(size, least, most):
    slots = Timetable(Routes(sample_expander(size, 0), "a test"), sorting_steps(size)).slots
    assert least <= min(slots) <= max(slots) <= most


def test_routes_hold_long_distances_across_blocks():
    routes = Routes(plain.build(plain.path(600)), "a test")
    assert routes.distances[550].tolist() == [abs(550 - node) for node in range(600)]


def test_routes_hold_all_distances_and_the_least_next_hop():
    expected = nx.barabasi_albert_graph(150, 2, seed=0)
    routes, distances = Routes(ta.as_graphs(expected), "a test"), nx.floyd_warshall_numpy(expected)
    assert (routes.distances == distances).all()
    for place, goal in permutations(range(0, 150, 7), 2):
        left = [distances[neighbor, goal] for neighbor in sorted(expected[place])]
        assert routes.next_port(place, goal) == left.index(min(left))


def test_a_timetable_past_the_memory_limit_is_refused():
    with ta.limits(memory=1e7), pytest.raises(ta.LimitError, match="timetable"):
        congest.sorting_duties(nx.path_graph(600))


@given(networks(), st.data())
def test_the_relation_checker_finds_a_true_violation_or_none(graph, data):
    colors = st.lists(st.integers(0, 2), min_size=graph.num_nodes, max_size=graph.num_nodes)
    before, after = data.draw(colors), data.draw(colors)
    assert congest.satisfies_wl(graph, before, after) == is_wl_step(graph, before, after)
    if pair := congest.wl_violation(graph, before, after):
        types = [(before[u], sorted(before[v] for v in neighbors_of(graph)[u])) for u in pair]
        assert (types[0] == types[1]) != (after[pair[0]] == after[pair[1]])


@given(plain.graphs(min_nodes=1))
def test_underlying_graph_largest_component_and_depths(drawn):
    expected = nx.empty_graph(len(drawn))
    expected.add_edges_from((u, v) for u, v, _ in drawn.arcs if u != v)
    simple = congest.underlying(plain.build(drawn))
    assert neighbors_of(simple) == [sorted(expected[u]) for u in expected]
    depths = nx.shortest_path_length(expected, 0)
    assert depths_from(simple, [0]).tolist() == [depths.get(u, -1) for u in expected]
    part, nodes = congest.largest_component(simple), max(nx.connected_components(expected), key=len)
    assert list(part.node_ids) == sorted(nodes)
    assert part.num_edges == expected.subgraph(nodes).number_of_edges()
