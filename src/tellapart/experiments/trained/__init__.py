"""The training loops of the experiments that need the ``torch`` extra."""

from tellapart.runtime.errors import import_extra

import_extra("torch_geometric", "torch")
