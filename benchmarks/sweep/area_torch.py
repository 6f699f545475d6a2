"""Transforms, layers, networks and the probe, from PyG objects to PyG objects."""

import warnings
from functools import cache, partial

import networkx as nx
import numpy as np
import torch
import torch_geometric as pyg
from torch_geometric.data import InMemoryDataset

import tellapart as ta
from benchmarks.sweep.area_features import half_walks
from benchmarks.sweep.cases import Beside, Case
from benchmarks.sweep.shapes import SETS, SHAPES, shapes_but
from tests.plain import partition

torch.set_num_threads(1)  # These operations are small, and threads make their times erratic.
warnings.filterwarnings("ignore", "Sparse")

STEPS, WIDTH = 8, 16
UNDIRECTED = shapes_but("directed")
UNLABELLED = shapes_but("text labels", "64 features")
"""For calls that never read ``x``: the labelled shapes would repeat one graph."""

PLAIN = tuple(shape for shape in UNLABELLED if shape in UNDIRECTED)


@cache
def stored(given):
    dataset = InMemoryDataset()
    dataset.data, dataset.slices = dataset.collate(given.pyg)
    return dataset


def each(transform):
    return lambda given: [transform(graph) for graph in given.pyg]


def same(name):
    """Compare one field of graphs, whether they are listed, stored or batched."""

    def agree(*results):
        ours, theirs = (
            torch.cat([graph[name] for graph in graphs]).double()
            for graphs in (r.to_data_list() if hasattr(r, "ptr") else r for r in results)
        )
        return torch.allclose(ours, theirs, atol=1e-4)

    return agree


def transform_cases(transform, beside, shapes=PLAIN, size=30_000, **options):
    """One case for each way to call a transform. On one graph they differ little."""
    kind = type(transform).__name__
    ways = {
        "each `Data`": (each(transform), shapes, ""),
        "a `Batch`": (lambda s: transform(s.batch), SETS[:1], ""),
        "a list": (lambda s: transform.apply_to(s.pyg), SETS, "transforms.Transform"),
        "a data set": (lambda s: transform.apply_to(stored(s)), SETS[:1], "transforms.Transform"),
    }
    for way, (call, on, more) in ways.items():
        work, names = f"`{kind}`, on {way}", f"transforms.{kind} {more}".strip()
        yield Case(work, names, call, beside, size=size, shapes=on, **options)


def peer(name, transform, field=None, size=None):
    return Beside(name, each(transform), faster=2, agree=field and same(field), size=size)


def with_dense_matrix(name, compute):
    """What users write where PyG has no transform: a few lines on the dense adjacency matrix."""

    def transform(graph):
        graph = graph.clone()
        matrix = pyg.utils.to_dense_adj(graph.edge_index, max_num_nodes=graph.num_nodes)[0]
        graph[name] = compute(matrix.double(), graph.edge_index).float()
        return graph

    return peer("dense PyTorch", transform, name, size=1_000)


def dense_walks(matrix, _):
    powers = [torch.eye(len(matrix), dtype=matrix.dtype)]
    for _ in range(STEPS):
        powers.append(powers[-1] @ matrix)
    counts = torch.stack([power.diagonal() for power in powers], dim=1)
    return counts.log1p() / torch.arange(STEPS + 1).clamp(min=1)


def dense_resistances(matrix, edge_index):
    inverse, (u, v) = torch.linalg.pinv(matrix.sum(1).diag() - matrix, hermitian=True), edge_index
    return (inverse[u, u] + inverse[v, v] - 2 * inverse[u, v])[:, None]


def dense_triangles(matrix, _):
    return ((matrix @ matrix * matrix).sum(dim=1, keepdim=True) / 2).log1p()


def scipy_distances(graph):
    from scipy.sparse.csgraph import shortest_path

    graph = graph.clone()
    matrix = pyg.utils.to_scipy_sparse_matrix(graph.edge_index, num_nodes=graph.num_nodes)
    hops = torch.from_numpy(shortest_path(matrix.tocsr(), unweighted=True))
    graph.pair_index = torch.ones_like(hops).nonzero().T
    graph.pair_distance = hops.log1p().nan_to_num(posinf=-1).float().view(-1, 1)
    return graph


def random_edges(graph):
    """As many new edges as `VirtualEdges` adds, with no promise that they connect the graph."""
    graph, nodes = graph.clone(), graph.num_nodes
    added = pyg.utils.negative_sampling(
        graph.edge_index, nodes, int(2 * nodes * np.log(nodes)), force_undirected=True
    )
    graph.edge_index = torch.cat([graph.edge_index, added], dim=1)
    return graph


def rooted_subgraphs(graph):
    return pyg.transforms.RootedEgoNets(num_hops=8)(graph).map_data()


def pairs(given):
    return given.pairs


def with_logarithm(given):
    return given.size + (given.sizes * np.log(given.sizes)).sum()


T = ta.transforms
TRANSFORMS = [
    *transform_cases(
        T.AddRandomWalkPE(STEPS),
        peer("PyG", pyg.transforms.AddRandomWalkPE(STEPS), "random_walk_pe", size=1_000),
        UNLABELLED,
        size=6_000,
        job=half_walks,
    ),
    *transform_cases(
        T.AddClosedWalks(STEPS),
        with_dense_matrix("closed_walks", dense_walks),
        UNLABELLED,
        size=6_000,
        job=half_walks,
    ),
    *transform_cases(
        T.AddEdgeResistance(),
        with_dense_matrix("edge_resistance", dense_resistances),
        size=6_000,
        job=pairs,
    ),
    *transform_cases(
        T.AddSubstructureCounts(cliques=3),
        with_dense_matrix("substructures", dense_triangles),
        job=lambda s: np.diff(s.matrix.indptr)[s.edges].min(axis=1).sum(),
    ),
    *transform_cases(
        T.AddDistances(),
        peer("SciPy", scipy_distances, "pair_distance", size=1_000),
        UNLABELLED,
        size=2_000,
        job=pairs,
    ),
    *transform_cases(
        T.VirtualNode(), peer("PyG", pyg.transforms.VirtualNode(), "edge_type"), tuple(SHAPES)
    ),
    *transform_cases(
        T.VirtualEdges(),
        peer("PyG's `negative_sampling`", random_edges),
        size=10_000,
        job=with_logarithm,
    ),
    *transform_cases(
        T.FromModel(f"wl+rwse:{STEPS}+virtual-node"),
        peer(
            "PyG's two transforms",
            pyg.transforms.Compose(
                [pyg.transforms.AddRandomWalkPE(STEPS, None), pyg.transforms.VirtualNode()]
            ),
            size=1_000,
        ),
        tuple(SHAPES),
        size=6_000,
        job=half_walks,
    ),
    Case(
        "`FromModel` of `marked-wl`",
        "transforms.FromModel",
        lambda s: T.FromModel("marked-wl")(s.batch),
        Beside("PyG's `RootedEgoNets`", each(rooted_subgraphs), faster=2),
        job=lambda s: (s.sizes * np.bincount(s.batch.batch[s.arcs[:, 0]])).sum(),
        size=1_000,
        shapes=("star", "dense", "scale-free", *SETS),
    ),
]


@cache
def rows(given):
    return torch.randn(given.nodes, WIDTH, generator=torch.Generator().manual_seed(0))


def trained(forward):
    """One step's forward and backward pass. Return the output."""

    def step(given):
        out = forward(given)
        out.square().sum().backward()
        return out.detach()

    return step


def close(ours, theirs):
    return torch.allclose(ours, theirs, rtol=1e-3, atol=1e-3 * theirs.abs().max())


def filter_case(operator):
    ours = ta.nn.FilterConv(WIDTH, WIDTH, operator=operator)
    theirs = pyg.nn.TAGConv(WIDTH, WIDTH, normalize=operator == "normalized")
    ours.weight.data = torch.stack([linear.weight.detach().T for linear in theirs.lins])
    ours, theirs = (
        trained(lambda s, layer=layer: layer(rows(s).requires_grad_(), s.batch.edge_index))
        for layer in (ours, theirs)
    )
    beside = Beside("PyG's `TAGConv`", theirs, faster=2, agree=close)
    work = f"`FilterConv`, {operator}"
    return Case(work, "nn.FilterConv", ours, beside, size=100_000, shapes=UNLABELLED)


def colors(kind):
    def refine(given):
        x = torch.zeros(given.nodes, dtype=torch.long)
        for _ in range(3):
            x = kind()(x, given.batch.edge_index)
        return x

    return refine


def of_structure(layer):
    return trained(lambda s: layer(s.batch.edge_index, s.nodes))


def encoded_by_pyg(given):
    """PyG's nearest to a diagonal layer: its random-walk encoding, then a linear map."""
    return LINEAR(pyg.transforms.AddRandomWalkPE(STEPS)(given.batch).random_walk_pe)


def filtered_noise(given):
    noise = torch.randn(given.nodes, 64, 1).transpose(0, 1)
    return NOISE_FILTER(noise, given.batch.edge_index).square().mean(dim=0)


LINEAR, NOISE_FILTER = torch.nn.Linear(STEPS, WIDTH), pyg.nn.TAGConv(1, WIDTH, normalize=False)
ENCODED = Beside("PyG's encoding and `Linear`", trained(encoded_by_pyg), faster=2, size=1_000)
LAYERS = [
    filter_case("normalized"),
    filter_case("adjacency"),
    Case(
        "`WLConv`, 3 rounds",
        "nn.WLConv",
        colors(ta.nn.WLConv),
        Beside("PyG", colors(pyg.nn.WLConv), faster=2, agree=torch.equal, size=3_000),
        size=100_000,
        shapes=UNLABELLED,
    ),
    Case(
        "`DiagonalConv`",
        "nn.DiagonalConv",
        of_structure(ta.nn.DiagonalConv(WIDTH, STEPS, operator="random-walk")),
        ENCODED,
        half_walks,
        6_000,
        UNLABELLED,
    ),
    Case(
        "`VarianceConv`, exact",
        "nn.VarianceConv",
        of_structure(ta.nn.VarianceConv(WIDTH, STEPS // 2, operator="normalized")),
        ENCODED,
        half_walks,
        6_000,
        PLAIN,
    ),
    Case(
        "`VarianceConv`, 64 samples",
        "nn.VarianceConv",
        of_structure(ta.nn.VarianceConv(WIDTH, samples=64)),
        Beside("PyG's `TAGConv` on noise", trained(filtered_noise), faster=2),
        size=20_000,
        shapes=UNLABELLED,
    ),
]


class PygNetwork(torch.nn.Module):
    """The same network from PyG's parts: four layers, each pooled and given a head."""

    def __init__(self, conv, encoded):
        super().__init__()
        widths = [1 + STEPS * encoded, *[WIDTH] * 4]
        self.encode = pyg.transforms.AddRandomWalkPE(STEPS, None) if encoded else lambda x: x
        self.convs = torch.nn.ModuleList(map(conv, widths[:-1]))
        self.norms = torch.nn.ModuleList(map(torch.nn.BatchNorm1d, widths[1:]))
        self.heads = torch.nn.ModuleList(torch.nn.Linear(width, 2) for width in widths)

    def forward(self, batch):
        states = [self.encode(batch).x]
        for conv, norm in zip(self.convs, self.norms, strict=True):
            states.append(norm(conv(states[-1], batch.edge_index)).relu())
        pooled = (pyg.nn.global_add_pool(state, batch.batch) for state in states)
        scores = (head(rows) for head, rows in zip(self.heads, pooled, strict=True))
        return sum(map(torch.nn.functional.dropout, scores))


class PygTransformer(torch.nn.Module):
    """PyG's global attention, which is given no distances."""

    def __init__(self):
        super().__init__()
        self.layers = torch.nn.ModuleList(pyg.nn.GPSConv(WIDTH, None, 4) for _ in range(2))

    def forward(self, given):
        x = rows(given)
        for layer in self.layers:
            x = layer(x, given.batch.edge_index, given.batch.batch)
        return x


def network_case(model, theirs, **options):
    kind = type(model).__name__
    beside = Beside("PyG's layers", trained(lambda s: theirs(s.batch)), faster=2, size=1_000)
    step = trained(lambda s: model(s.batch))
    return Case(f"`{kind}`, a step", f"nn.{kind}", step, beside, shapes=UNLABELLED, **options)


def gin_conv(width):
    return pyg.nn.GINConv(pyg.nn.MLP([width, WIDTH, WIDTH]))


def transformer_case(kind, job, shapes):
    model = kind(2, WIDTH)
    return Case(
        f"`{kind.__name__}`, a step",
        f"nn.{kind.__name__}",
        trained(lambda s: model(s.batch)),
        Beside("PyG's `GPSConv`, without distances", trained(PygTransformer()), within=10),
        job,
        600,
        shapes,
    )


def in_engine(given):
    return ta.nn.quantize(PLAIN_GIN, given.batch).run(given.batch)


def probed(given):
    return ta.probe(PLAIN_GIN, given.pyg[-1:] * 2)


def runs_of_the_model(given):
    """A probe of one pair runs 69 batches, the last of them 18 copies of a graph."""
    with torch.no_grad():
        for graphs in [[SMALL_GRAPH]] * 68 + [given.pyg[-1:] * 18]:
            PLAIN_GIN(pyg.data.Batch.from_data_list(graphs))


PLAIN_GIN = ta.nn.GIN(2, WIDTH).eval()
SMALL_GRAPH = pyg.utils.from_networkx(nx.cycle_graph(30))
TAG_NETWORK = PygNetwork(partial(pyg.nn.TAGConv, out_channels=WIDTH, K=1, normalize=False), True)
WALKING = {"job": half_walks, "size": 6_000}
NETWORKS = [
    network_case(ta.nn.GIN(2, WIDTH), PygNetwork(gin_conv, False), size=30_000),
    network_case(ta.nn.FilterNet(2, WIDTH, walk_length=STEPS), TAG_NETWORK, **WALKING),
    network_case(ta.nn.DiagonalNet(2, WIDTH, walk_length=STEPS), TAG_NETWORK, **WALKING),
    transformer_case(ta.nn.GraphormerGD, pairs, PLAIN),
    transformer_case(
        ta.nn.TransformerGDEgo, lambda s: ((np.diff(s.matrix.indptr) + 1) ** 2).sum(), PLAIN
    ),
    Case(
        "`quantize`, and a run in the engine",
        "nn.quantize nn.QuantizedGIN",
        in_engine,
        Beside("the network in floats", lambda s: PLAIN_GIN(s.batch), within=100),
        size=2_000,
        shapes=("star", "path", "dense", "tiny graphs"),
    ),
    Case(
        "`probe`, one pair",
        "probe",
        probed,
        Beside("its runs of the model", runs_of_the_model, within=3),
        job=lambda s: s.nodes**3,  # The result places the pair against 2-FWL.
        size=400,
        shapes=("path", "directed"),
    ),
]


def pyg_hashes(given):
    """PyG's own way to compare graphs: three rounds of `WLConv`, and each graph's colors."""
    batch = given.batch
    x = batch.x.unique(dim=0, return_inverse=True)[1]
    for _ in range(3):
        x = pyg.nn.WLConv()(x, batch.edge_index)
    return [tuple(part.sort().values.tolist()) for part in x.split(batch.ptr.diff().tolist())]


def to_scipy(given):
    """PyG's own way to a CSR matrix, with equal rows of ``x`` numbered as labels."""
    batch = pyg.data.Batch.from_data_list(given.pyg)
    matrix = pyg.utils.to_scipy_sparse_matrix(batch.edge_index, num_nodes=batch.num_nodes)
    return matrix.tocsr(), batch.x.unique(dim=0, return_inverse=True)


def from_networkx(given):
    return [pyg.utils.from_networkx(graph) for graph in given.networkx]


HASHES = Beside(
    "PyG's `WLConv`",
    pyg_hashes,
    faster=2,
    agree=lambda a, b: partition(a) == partition(b),
    size=3_000,
)
TO_SCIPY = Beside("PyG to SciPy", to_scipy, faster=2, size=10_000)
FORMS = {
    "a list of `Data`": (lambda s: s.pyg, tuple(SHAPES)),
    "a `Batch`": (lambda s: s.batch, SETS),
    "a data set": (stored, SETS),
}
CONVERSIONS = [
    *(
        Case(
            f"`{name}`, from {form}",
            name,
            lambda s, f=call, g=get: f(g(s)),
            beside,
            size=100_000,
            shapes=on,
        )
        for name, call, beside in (
            ("as_graphs", ta.as_graphs, TO_SCIPY),
            ("fingerprint", partial(ta.fingerprint, depth=3), HASHES),
        )
        for form, (get, on) in FORMS.items()
    ),
    Case(
        "`as_dataset`, from networkx, and each graph taken out",
        "transforms.as_dataset",
        lambda s: list(T.as_dataset(ta.as_graphs(s.networkx, node_attr=s.node_attr))),
        Beside("PyG's `from_networkx`", from_networkx, faster=2),
        size=20_000,
    ),
]

CASES = TRANSFORMS + LAYERS + NETWORKS + CONVERSIONS
