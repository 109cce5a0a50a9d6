"""The learner behind the classifier and the clones."""

import numpy as np


def scores(features: np.ndarray, is_case: np.ndarray, unseen: np.ndarray, trees: int, seed: int) -> np.ndarray:
    """Learn to tell the cases, and score the unseen rows. With nothing to learn from, all score the same."""
    from sklearn.ensemble import HistGradientBoostingClassifier  # Takes a second to load.

    if is_case.all() or not is_case.any():
        return np.zeros(len(unseen))
    is_known = ~np.isnan(features).all(axis=0)
    if not is_known.any():
        return np.zeros(len(unseen))
    learner = HistGradientBoostingClassifier(
        learning_rate=0.15,
        max_iter=trees,
        max_leaf_nodes=12,
        min_samples_leaf=int(np.clip(len(features) // 10, 1, 20)),
        l2_regularization=1.0,
        max_features=0.5,
        max_bins=63,
        early_stopping=False,
        random_state=seed % 2**32,
    )
    return learner.fit(features[:, is_known], is_case).decision_function(unseen[:, is_known])


def auroc(is_case: np.ndarray, score: np.ndarray) -> float:
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(is_case, score))
