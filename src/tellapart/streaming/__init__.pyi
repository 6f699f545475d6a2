from .feature_files import write_features as write_features
from .hashing import fingerprints as fingerprints
from .hashing import write_fingerprints as write_fingerprints
from .unique import write_unique as write_unique
