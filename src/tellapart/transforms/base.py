"""`Transform`: one definition that serves a graph, a batch and a whole data set."""

from abc import abstractmethod
from typing import Any

from torch_geometric.transforms import BaseTransform

from tellapart.transforms.datasets import join, stored_in
from tellapart.transforms.joined import Joined


class Transform(BaseTransform):  # type: ignore[misc]
    """A PyG transform that treats each graph by itself, however the graphs arrive.

    Call it on a ``Data`` or a ``Batch``, give it to a data set as ``transform`` or
    ``pre_transform``, or use `apply_to`. The input is never changed. It prints with all its
    parameters, which PyG relies on to notice stale preprocessing.
    """

    @abstractmethod
    def change(self, joined: Joined) -> None:
        """Transform graphs in place."""

    def forward(self, data: Any) -> Any:
        """Transform the shallow copy that PyG has made."""
        self.change(Joined.of(data))
        return data

    def apply_to(self, dataset: Any) -> Any:
        """Transform a PyG data set, or a list of ``Data``, in one pass on all cores.

        Returns an ``InMemoryDataset`` that shares the tensors that did not change. A data set's own
        ``transform`` is applied first, once.

        >>> import tellapart as ta
        >>> ta.transforms.AddClosedWalks(8).apply_to(ta.transforms.as_dataset("csl"))[0]
        Data(edge_index=[2, 164], y=[1, 1], closed_walks=[41, 9], num_nodes=41)
        """
        result, joined = join(dataset)
        if len(joined.sizes):
            self.change(joined)
        return stored_in(result, joined)

    def __repr__(self) -> str:
        parameters = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({parameters})"
