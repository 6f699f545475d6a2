from . import congest as congest
from . import features as features
from . import models as models
from . import nn as nn
from . import sklearn as sklearn
from . import streaming as streaming
from . import transforms as transforms
from .auditing.auditing import audit as audit
from .auditing.cleaning import clean_split as clean_split
from .features.paths import distances as distances
from .features.resistances import resistance as resistance
from .features.walks import closed_walks as closed_walks
from .graphs import generators as generators
from .graphs.graphset import GraphSet as GraphSet
from .io.annotating import annotate as annotate
from .io.convert import as_graphs as as_graphs
from .io.reading import read as read
from .models.comparing import compare as compare
from .models.comparing import compare_pairs as compare_pairs
from .models.fingerprinting import fingerprint as fingerprint
from .models.fingerprinting import node_fingerprint as node_fingerprint
from .models.model import Model as Model
from .models.networkx_hashes import weisfeiler_lehman_graph_hash as weisfeiler_lehman_graph_hash
from .models.networkx_hashes import (
    weisfeiler_lehman_subgraph_hashes as weisfeiler_lehman_subgraph_hashes,
)
from .models.refining import refine as refine
from .probing.probing import probe as probe
from .refinement.fingerprints import FINGERPRINT_SCHEME as FINGERPRINT_SCHEME
from .reporting.report import Report as Report
from .runtime.errors import InputError as InputError
from .runtime.errors import LimitError as LimitError
from .runtime.errors import MissingExtraError as MissingExtraError
from .runtime.errors import TellapartError as TellapartError
from .runtime.limits import limits as limits
