"""PyG code that applies a fix."""

from tellapart.auditing.candidates import Candidate
from tellapart.models.model import Model
from tellapart.models.parts import Change
from tellapart.runtime.errors import InputError

_TRANSFORM = """\
transform = ta.transforms.FromModel({model})
# data = transform(data), or for a whole set: dataset = transform.apply_to(dataset)
# {effect}"""
_EFFECTS = {
    Change.NODE_FEATURES: "It appends columns to data.x: widen your first layer to match.",
    Change.EDGE_FEATURES: "It appends columns to data.edge_attr: use a layer such as GINEConv.",
    Change.ARCHITECTURE: "It builds a new graph: run an edge-aware layer such as GINEConv on it.",
}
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
        blocks.append(_TRANSFORM.format(model=f'"{model}"', effect=_EFFECTS[model.change]))
    if columns := [extra.code for extra in candidate.extras if extra.code]:
        blocks.append(_PAIR_FEATURES.format(columns=", ".join(columns)))
        imports |= {"numpy as np", "torch"}
    if len(columns) < len(candidate.extras):
        blocks.append(_MARKED_ENDS)
        imports.add("torch")
    header = "\n".join(f"import {module}" for module in sorted(imports))
    return "\n\n".join([header, *blocks]) if blocks else None


def _is_built_in(model: Model) -> bool:
    """Whether the model's text names it. A user's own step is code that they have already."""
    try:
        return Model.parse(str(model)) == model
    except InputError:
        return False
