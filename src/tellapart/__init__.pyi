from .graphs.graphset import GraphSet as GraphSet
from .io.convert import as_graphs as as_graphs
from .io.reading import read as read
from .runtime.errors import InputError as InputError
from .runtime.errors import LimitError as LimitError
from .runtime.errors import MissingExtraError as MissingExtraError
from .runtime.errors import TellapartError as TellapartError
from .runtime.limits import limits as limits
