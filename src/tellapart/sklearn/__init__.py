"""WL features and kernels as scikit-learn transformers. See docs/sklearn.md."""

from tellapart.sklearn.similarity import WLKernel
from tellapart.sklearn.subtrees import Subtree
from tellapart.sklearn.vectorizer import WLVectorizer

__all__ = ["Subtree", "WLKernel", "WLVectorizer"]
