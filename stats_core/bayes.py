"""The Bayesian correlated t-test (Benavoli, Corani, Demšar and Zaffalon 2017)."""

from dataclasses import dataclass, replace

from bakeoff.stats_core.ttest import TTest


@dataclass(frozen=True)
class Posterior:
    """The probabilities that a is better by more than the margin, that neither is, and that b is."""

    a_better: float
    equivalent: float
    b_better: float


def bayesian_t(test: TTest, *, margin: float, higher_is_better: bool) -> Posterior:
    """The posterior of a minus b under a flat prior, cut at the margin.

    It is Student's t with the mean, standard error and degrees of freedom of ``test``, which for splits
    that share rows must be a corrected one.

    >>> posterior = bayesian_t(TTest(0.01, 0.01, df=29), margin=0.01, higher_is_better=True)
    >>> round(posterior.a_better, 3), round(posterior.equivalent, 3), round(posterior.b_better, 3)
    (0.5, 0.473, 0.027)
    """
    above = replace(test, mean=test.mean - margin).p_less
    below = replace(test, mean=test.mean + margin).p_greater
    within = max(0.0, 1 - above - below)
    return Posterior(above, within, below) if higher_is_better else Posterior(below, within, above)
