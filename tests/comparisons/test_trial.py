import warnings

import numpy as np
import pytest
from fairlearn import metrics
from sklearn.ensemble import HistGradientBoostingClassifier

from aif360_gansan import PercentileEquivalence
from aif360_gansan.audit import audit_leakage
from aif360_gansan.datasets import to_frame
from comparisons import trial
from comparisons.baselines.unaware import Unaware
from comparisons.catalog import METHODS
from comparisons.data import make_folds
from comparisons.limits import estimate_limits
from comparisons.results import Mark, Status

from .helpers import loans, offer, settings


@pytest.fixture(scope="module")
def folds():
    return make_folds(loans(), settings())


@pytest.fixture(scope="module")
def unaware(folds):
    return trial.run_trial("unaware", folds[0], "sex", 0)


def test_decisions_are_scored_as_scikit_learn_and_fairlearn_score_them(folds, unaware):
    train, test = folds[0].train(), folds[0].test()
    kept = [position for position, name in enumerate(train.feature_names) if name != "sex"]
    model = HistGradientBoostingClassifier(random_state=0).fit(train.features[:, kept], train.labels.ravel() == 1)
    truth, decided = test.labels.ravel() == 1, model.predict(test.features[:, kept])
    rates = {
        "demographic_parity": metrics.selection_rate,
        "equalized_odds_favorable": metrics.true_positive_rate,
        "equalized_odds_unfavorable": metrics.false_positive_rate,
    }
    gaps = metrics.MetricFrame(
        metrics=rates, y_true=truth, y_pred=decided, sensitive_features=test.protected_attributes[:, 1]
    ).difference()
    assert {name: getattr(unaware, name) for name in rates} == pytest.approx(gaps.to_dict())
    assert unaware.accuracy == pytest.approx(model.score(test.features[:, kept], truth))
    assert (unaware.status, unaware.marks, unaware.cells_changed) == (Status.OK, (), 0)


def test_the_attacker_and_the_damage_are_measured_on_the_repaired_rows(folds, unaware):
    result = trial.run_trial("percentile", folds[0], "sex", 5)
    method = PercentileEquivalence(sensitive_attribute="sex", seed=5).fit(folds[0].train())
    train, test = method.transform(folds[0].train()), method.transform(folds[0].test())
    leakage = audit_leakage(train, test=test, sensitive_attribute="sex", seed=5)
    assert (result.ber, result.ber_low, result.ber_high) == (leakage.ber, *leakage.ber_interval)
    assert unaware.ber < 0.15 < result.ber
    after = to_frame(test)
    changed = (after != to_frame(folds[0].test())[after.columns]).mean()
    assert result.cells_changed == pytest.approx(changed.sum())
    assert 0 < result.categorical_cells_changed == pytest.approx(changed[["job", "race"]].sum())


@pytest.mark.usefixtures("one_attacker")
def test_a_method_is_fitted_on_training_rows_and_gains_nothing_by_copying_labels(monkeypatch, folds):
    fitted_on = []

    def fit(self, dataset):
        fitted_on.extend(dataset.instance_names)
        return self

    def transform(self, dataset):
        dataset.features[:] = dataset.labels  # In place, which must not reach the fold either.
        return dataset

    offer(monkeypatch, "cheat", fit=fit, transform=transform)
    result = trial.run_trial("cheat", folds[0], "sex", 0)
    assert fitted_on == folds[0].train().instance_names
    assert result.accuracy == pytest.approx(np.mean(folds[0].test().labels == 2))
    assert result.marks == (Mark.COLLAPSED,)
    np.testing.assert_array_equal(folds[0].dataset.features, loans().features)


@pytest.mark.usefixtures("one_attacker")
def test_rewritten_labels_train_the_classifier_but_never_score_it(monkeypatch, folds, unaware):
    def transform(self, dataset):
        flipped = Unaware.transform(self, dataset)
        flipped.labels = 3 - dataset.labels
        return flipped

    offer(monkeypatch, "contrary", transform=transform)
    result = trial.run_trial("contrary", folds[0], "sex", 0)
    assert result.accuracy == pytest.approx(1 - unaware.accuracy, abs=0.02)
    assert result.marks == (Mark.RELABELLED,)


def test_a_failure_and_its_warnings_become_lines_of_plain_text(monkeypatch, folds):
    def fit(self, dataset):
        warnings.warn("small group", stacklevel=1)
        raise MemoryError("too\nwide\x1b[2J")

    offer(monkeypatch, "broken", fit=fit)
    trial.warm_up("broken")
    result = trial.run_trial("broken", folds[0], "sex", 0)
    assert (result.status, result.reason, result.warnings) == (
        Status.FAILED,
        "MemoryError: too wide [2J",
        "small group",
    )


@pytest.mark.usefixtures("one_attacker")
def test_only_fitting_and_transforming_are_on_the_clock(monkeypatch, folds):
    ticks = [0]

    def costing(amount, function):
        def counted(*args, **kwargs):
            ticks[0] += amount
            return function(*args, **kwargs)

        return counted

    steps = {"__init__": 100, "fit": 7, "transform": 2}
    offer(monkeypatch, "clocked", **{name: costing(cost, getattr(Unaware, name)) for name, cost in steps.items()})
    monkeypatch.setattr(trial, "decide", costing(1000, trial.decide))
    monkeypatch.setattr(trial, "perf_counter", lambda: ticks[0])
    result = trial.run_trial("clocked", folds[0], "sex", 0)
    assert (result.fit_seconds, result.transform_seconds) == (7, 4)


@pytest.mark.parametrize("name", METHODS)
def test_every_method_in_the_catalogue_can_be_built_for_its_warm_up(name):
    method = METHODS[name]
    assert method.build("sex", 3, **method.warm_up_options).seed == 3


def test_limits_match_their_definitions(folds):
    limits, frame = estimate_limits(folds, "sex", 0), to_frame(loans())
    cooks = (frame["job"] == "cook").groupby(frame["sex"]).mean()
    least = np.mean(frame["sex"] == "F") * (cooks["M"] - cooks["F"])
    assert limits.least_categorical_cells_changed == pytest.approx(least, abs=0.02)
    assert limits.majority_accuracy == pytest.approx(frame["credit"].value_counts(normalize=True).max(), abs=0.01)
    assert limits.hidden_ber == 0.5


def test_the_accuracy_limit_pays_for_closing_the_gap():
    dataset = loans()
    male = dataset.protected_attributes[:, [1]] == 1
    # Every man and a few women are favoured: a perfect classifier exists, and parity costs most women's share.
    dataset.labels = np.where(male | (dataset.features[:, [1]] > 60_000), 1.0, 2.0)
    dataset.labels[np.flatnonzero(male)[:6]] = 2.0
    limits = estimate_limits(make_folds(dataset, settings()), "sex", 0)
    assert limits.accuracy_at_parity == pytest.approx(np.mean(dataset.labels == 1), abs=0.04)
