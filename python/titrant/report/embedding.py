"""A model's states in two dimensions (Insulin4RL, figure 2)."""

import warnings

import numpy as np

NEIGHBOURS = 10
MIN_DISTANCE = 0.3


def umap_embedding(hidden: np.ndarray, seed: int) -> np.ndarray | None:
    """Return an (x, y) for each row, or None if umap-learn is not installed or a row cannot have its neighbours."""
    if len(hidden) <= NEIGHBOURS:
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It warns of the TensorFlow that it does not need here.
        try:
            from umap import UMAP
        except ImportError:
            return None
        projection = UMAP(n_neighbors=NEIGHBOURS, min_dist=MIN_DISTANCE, random_state=seed, n_jobs=1)
        return np.asarray(projection.fit_transform(hidden))
