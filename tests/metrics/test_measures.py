"""Each measure against fairlearn, AIF360, scikit-learn or a count by hand."""

import numpy as np
import pandas as pd
import pytest
from aif360.datasets import BinaryLabelDataset
from aif360.metrics import ClassificationMetric
from fairlearn import metrics as fairlearn
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from aif360_gansan import metrics


def decisions(seed, n_groups):
    rng = np.random.default_rng(seed)
    groups = rng.choice(n_groups, 300, p=rng.dirichlet([9] * n_groups))
    truth = rng.integers(0, 2, 300)
    decided = (rng.random(300) < 0.2 + 0.3 * truth + 0.1 * groups).astype(int)
    return truth, decided, groups, rng.exponential(size=300)


@pytest.mark.parametrize("n_groups", [2, 3, 4])
def test_gaps_agree_with_fairlearn(n_groups):
    truth, decided, groups, weights = decisions(n_groups, n_groups)
    theirs = {"y_true": truth, "y_pred": decided, "sensitive_features": groups, "sample_weight": weights}
    parity = metrics.demographic_parity_gap(decided, groups, sample_weight=weights)
    odds = [metrics.equalized_odds_gap(truth, decided, groups, label=y, sample_weight=weights) for y in (0, 1)]
    assert parity == pytest.approx(fairlearn.demographic_parity_difference(**theirs))
    assert odds[0] == pytest.approx(fairlearn.false_positive_rate_difference(**theirs))
    assert odds[1] == pytest.approx(fairlearn.true_positive_rate_difference(**theirs))


@pytest.mark.parametrize(("favorable", "unfavorable"), [(1, 0), (0, 1), (1, 2)])
def test_gaps_agree_with_aif360(favorable, unfavorable):
    truth, decided, groups, weights = decisions(favorable + unfavorable, 2)
    truth, decided = (np.where(good, favorable, unfavorable) for good in (truth, decided))
    actual, predicted = (
        BinaryLabelDataset(
            df=pd.DataFrame({"s": groups, "y": labels, "w": weights}),
            label_names=["y"],
            protected_attribute_names=["s"],
            instance_weights_name="w",
            favorable_label=favorable,
            unfavorable_label=unfavorable,
        )
        for labels in (truth, decided)
    )
    theirs = ClassificationMetric(actual, predicted, [{"s": 0}], [{"s": 1}])
    rows = predicted.labels, predicted.protected_attributes
    options = {"favorable": favorable, "sample_weight": weights}
    parity = theirs.statistical_parity_difference()
    assert metrics.demographic_parity_gap(*rows, **options) == pytest.approx(abs(parity))
    assert metrics.disparate_classification_impact(*rows, unprivileged=0, **options) == pytest.approx(-parity)
    for label, gap in [
        (favorable, theirs.true_positive_rate_difference()),
        (unfavorable, theirs.false_positive_rate_difference()),
    ]:
        assert metrics.equalized_odds_gap(actual.labels, *rows, label=label, **options) == pytest.approx(abs(gap))


@pytest.mark.parametrize("n_groups", [2, 5])
def test_attack_measures_agree_with_scikit_learn(n_groups):
    _, _, groups, weights = decisions(0, n_groups)
    guesses = np.where(np.arange(300) % 2, groups, np.roll(groups, 1))
    names = np.array(list("edcba"))
    ours = {"groups": names[groups], "guesses": pd.Categorical(names[guesses]), "sample_weight": weights}
    balanced = balanced_accuracy_score(groups, guesses, sample_weight=weights)
    assert metrics.balanced_error_rate(**ours) == pytest.approx(1 - balanced)
    assert metrics.sensitive_accuracy(**ours) == pytest.approx(accuracy_score(groups, guesses, sample_weight=weights))


def test_probabilistic_impact_is_the_difference_of_fairlearns_group_means():
    _, _, groups, weights = decisions(1, 3)
    scores = np.random.default_rng(1).beta(1 + groups, 2)
    means = fairlearn.MetricFrame(
        metrics=fairlearn.mean_prediction,
        y_true=scores,
        y_pred=scores,
        sensitive_features=groups == 0,
        sample_params={"sample_weight": weights},
    ).by_group
    ours = metrics.probabilistic_disparate_impact(scores, groups, unprivileged=0, sample_weight=weights)
    assert ours == pytest.approx(means[False] - means[True])
    assert ours > 0


@pytest.mark.parametrize(
    "measure",
    [
        lambda y, d, g, **w: metrics.agreement(y, d, **w),
        lambda y, d, g, **w: metrics.balanced_error_rate(g, d, **w),
        lambda y, d, g, **w: metrics.equalized_odds_gap(y, d, g, label=0, **w),
        lambda y, d, g, **w: metrics.tail_underestimation(y, d, g, group=1, tail=0.7, **w),
    ],
)
def test_a_weight_is_a_number_of_copies(measure):
    *vectors, _ = decisions(2, 3)
    copies = np.random.default_rng(0).integers(0, 4, 300) * (vectors[2] < 2)
    repeated = measure(*(vector.repeat(copies) for vector in vectors))
    assert measure(*vectors, sample_weight=copies) == pytest.approx(repeated)


def test_tail_is_the_lowest_ranked_rows_of_the_group():
    truth, predicted, entrance = np.random.default_rng(0).normal(size=(3, 200))
    groups = np.arange(200) % 2
    for rank_by, ranking in [(None, predicted), (entrance, entrance)]:
        lowest = sorted(range(1, 200, 2), key=ranking.__getitem__)[:25]
        ours = metrics.tail_underestimation(truth, predicted, groups, group=1, rank_by=rank_by)
        assert ours == pytest.approx(np.mean(truth[lowest] - predicted[lowest]))


def test_rows_tied_at_the_edge_of_the_tail_share_its_last_place():
    ours = metrics.tail_underestimation([8, 0, 4, 100], [0] * 4, ["a"] * 4, group="a", rank_by=[1, 2, 2, 3], tail=0.5)
    assert ours == pytest.approx((8 + (0 + 4) / 2) / 2)


def test_groups_may_be_combinations_or_missing():
    both = pd.DataFrame({"sex": list("FFMM"), "race": list("abab")})
    assert metrics.demographic_parity_gap([1, 0, 0, 1], both) == 1
    assert metrics.demographic_parity_gap([1, 0, 0, 1], both["sex"]) == 0
    assert metrics.disparate_classification_impact([1, 0, 1, 1], both, unprivileged=("F", "b")) == 1
    assert metrics.demographic_parity_gap(["yes", "no", "no"], ["F", None, np.nan], favorable="yes") == 1


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, np.float32("nan")])
def test_the_missing_group_goes_by_any_name(gap):
    groups = np.array([[np.nan, 1], [np.nan, 1], [0, 1], [0, 1]])
    assert metrics.disparate_classification_impact([1, 0, 1, 1], groups[:, 0], unprivileged=gap) == 0.5
    assert metrics.disparate_classification_impact([1, 0, 1, 1], groups, unprivileged=(gap, 1)) == 0.5
    assert metrics.balanced_error_rate(groups, groups.copy()) == 0


def test_a_model_that_refuses_everyone_has_no_gap():
    assert metrics.demographic_parity_gap([0, 0], ["F", "M"]) == 0


def test_a_group_without_the_label_has_no_rate():
    with pytest.warns(UserWarning, match="1 group"):
        assert np.isnan(metrics.equalized_odds_gap([0, 1], [0, 1], ["F", "M"], label=1))
    with pytest.warns(UserWarning, match="1 group"):
        assert metrics.equalized_odds_gap([0, 1, 1], [0, 1, 1], ["F", "M", "X"], label=1) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.agreement([1, 0], [1]), "2 in y_pred, 1 in y_other"),
        (lambda: metrics.agreement([], []), "at least one"),
        (lambda: metrics.agreement([1, np.nan], [1, 0]), "y_pred is missing in 1"),
        (lambda: metrics.agreement(np.eye(2), [1, 0]), "one value a row"),
        (lambda: metrics.agreement([1], [1], sample_weight=[-1]), "not negative"),
        (lambda: metrics.balanced_error_rate(["F", "M"], [0, 1]), "same coding"),
        (lambda: metrics.balanced_error_rate(["F", "F"], ["F", "M"]), "one group"),
        (lambda: metrics.demographic_parity_gap(["no", "yes"], [0, 1]), "favorable=1 does not occur"),
        (lambda: metrics.demographic_parity_gap([0.2, 0.9], [0, 1]), "favorable=1 does not occur"),
        (lambda: metrics.demographic_parity_gap([0.2, 1], [0, 1]), "y_pred should hold decisions"),
        (lambda: metrics.demographic_parity_gap([0.2, 0.2], [0, 1]), "y_pred should hold decisions"),
        (lambda: metrics.disparate_classification_impact([0.2, 1], [0, 1], unprivileged=0), "hold decisions"),
        (lambda: metrics.equalized_odds_gap([0.2, 1], [0, 1], [0, 1], label=1), "y_true should hold decisions"),
        (lambda: metrics.agreement([0, 1], np.float32([0.1, 0.9])), "y_other should hold decisions"),
        (lambda: metrics.balanced_error_rate([0, 0, 1, 1], [0.1, 0.2, 0.9, 0.8]), "among the groups"),
        (lambda: metrics.balanced_error_rate([0, 1], np.eye(2)), "not of predict_proba"),
        (lambda: metrics.sensitive_accuracy([1, 2], [0, 1]), "groups, 1, 2, but holds 0"),
        (lambda: metrics.equalized_odds_gap([1, 2], [1, 2], [0, 1], label=0), "label=0 does not occur"),
        (lambda: metrics.disparate_classification_impact([0, 1], ["F", "M"], unprivileged="f"), "'F', 'M'"),
        (lambda: metrics.disparate_classification_impact([0, 1], ["F", "F"], unprivileged="F"), "one group"),
        (lambda: metrics.probabilistic_disparate_impact([-2, 3], [0, 1], unprivileged=0), "probabilities"),
        (lambda: metrics.tail_underestimation(["x"], [1], [0], group=0), "y_true should hold finite"),
        (lambda: metrics.tail_underestimation([1], [1], [0], group=0, tail=0), "above 0"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()
