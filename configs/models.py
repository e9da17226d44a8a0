"""A learner in a file of its own, for nightly.yaml."""

from sklearn.linear_model import Lasso


def make_candidate(alpha: float = 1.0) -> Lasso:
    return Lasso(alpha=alpha)
