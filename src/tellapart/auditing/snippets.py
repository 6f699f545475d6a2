"""PyG code that applies a fix."""

from tellapart.auditing.candidates import Candidate
from tellapart.models.model import Model
from tellapart.runtime.errors import InputError

_TRANSFORM = """\
transform = ta.transforms.FromModel({model})
# data = transform(data), or for a whole set: dataset = transform.apply_to(dataset)
# {effect}"""
_NEW_GRAPH = "It builds a new graph: run an edge-aware layer such as GINEConv on it."
_NEW_NODE = "It adds a node to each graph, after the others."
_NODE_COLUMNS = """\
It appends columns to data.x: widen your first layer to match.
# If your model embeds an integer x, pass attr_name="pe" to keep them apart."""
_EDGE_COLUMNS = """\
It appends columns to data.edge_attr: use a layer such as GINEConv.
# If your model embeds an integer edge_attr, pass edge_attr_name="edge_pe" to keep them apart."""
_PAIR_FEATURES = '''\
def pair_features(data, edge_label_index):
    """Give these columns to your decoder, beside the embeddings of the two ends."""
    pairs = edge_label_index.t().cpu().numpy()
    columns = [{columns}]
    return torch.tensor(np.stack(columns, axis=1), dtype=torch.float)'''
_MARKED_ENDS = '''\
def mark_ends(data, source, target, directed=False):
    """Run your network on this copy for each pair, and read out the whole graph."""
    marks = torch.zeros(data.num_nodes, 1)
    marks[source] += 1
    marks[target] += 2 if directed else 1
    marked = data.clone()
    marked.x = marks if data.x is None else torch.cat([data.x.view(len(marks), -1), marks], dim=1)
    return marked'''


def code_for(candidate: Candidate) -> str | None:
    """Return code that runs as it stands, or None if there is nothing to change."""
    model, blocks, imports = candidate.model, [], {"tellapart as ta"}
    if model.change:
        if not _is_built_in(model):
            return None
        blocks.append(_TRANSFORM.format(model=f'"{model}"', effect=_effects(model)))
    if columns := [extra.code for extra in candidate.extras if extra.code]:
        blocks.append(_PAIR_FEATURES.format(columns=", ".join(columns)))
        imports |= {"numpy as np", "torch"}
    if len(columns) < len(candidate.extras):
        blocks.append(_MARKED_ENDS)
        imports.add("torch")
    header = "\n".join(f"import {module}" for module in sorted(imports))
    return "\n\n".join([header, *blocks]) if blocks else None


def _effects(model: Model) -> str:
    """Say what the transform does to the data, in the lines of a comment."""
    if model.test.change:
        return _NEW_GRAPH
    kinds = {step.items for step in model.steps}
    effects = {
        _NEW_NODE: "graphs" in kinds,
        _NODE_COLUMNS: kinds != {"arcs"},
        _EDGE_COLUMNS: kinds != {"nodes"},
    }
    return "\n# ".join(effect for effect, holds in effects.items() if holds)


def _is_built_in(model: Model) -> bool:
    """Whether the model's text names it. A user's own step is code that they have already."""
    try:
        return Model.parse(str(model)) == model
    except InputError:
        return False
