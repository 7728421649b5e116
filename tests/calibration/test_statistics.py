from random import Random

import pytest
from scipy.stats import beta
from sklearn import metrics

from lab_bench.calibration.statistics import agreement, rate_of


@pytest.mark.parametrize("seed", range(5))
def test_agreement_matches_scikit_learn(seed):
    random = Random(seed)
    labels = [random.random() < 0.2 + seed / 8 for _ in range(120)]
    answers = [label ^ (random.random() < 0.25) for label in labels]
    found = agreement((str(at % 12), *pair) for at, pair in enumerate(zip(labels, answers, strict=True)))
    for name, reference in {
        "precision": metrics.precision_score,
        "recall": metrics.recall_score,
        "f1": metrics.f1_score,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "kappa": metrics.cohen_kappa_score,
    }.items():
        assert getattr(found, name) == pytest.approx(reference(labels, answers))
        assert found.intervals[name][0] < getattr(found, name) < found.intervals[name][1]


def test_a_rate_has_wilsons_interval():
    found = rate_of([True] * 81 + [False] * 182)
    assert found.interval == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_too_few_cases_give_a_count_and_no_rate():
    found = rate_of([True] * 9)
    assert (found.count, found.of, found.rate, found.interval) == (9, 9, None, None)


def test_independent_cases_get_jeffreys_interval():
    found = agreement((str(at), True, at < 30) for at in range(40))
    assert found.intervals["recall"] == pytest.approx(beta(30.5, 10.5).interval(0.95), abs=0.01)


def test_errors_that_bunch_by_source_widen_the_interval():
    def width(source_of):
        low, high = agreement((source_of(at), True, at < 100) for at in range(200)).intervals["recall"]
        return high - low

    assert width(lambda at: str(at // 20)) > 3 * width(str)


def test_a_faultless_sample_is_not_certainty():
    low, high = agreement((str(at), at < 10, at < 10) for at in range(20)).intervals["recall"]
    assert (low < 0.85, high) == (True, 1)


def test_what_is_undefined_is_not_zero_and_the_unanswered_are_not_misses():
    found = agreement([("a", True, False), ("a", True, None), ("b", False, False)])
    assert (found.precision, found.recall, found.false_negatives, found.unanswered) == (None, 0, 1, 1)
    assert found.intervals == {}
    assert agreement([]).kappa is None
