import pickle
import random

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from comparisons.baselines.additive import AdditiveCorrection
from comparisons.baselines.dirm import DisparateImpactRemover, RefittedDIRM
from comparisons.baselines.lfr import ScaledLFR
from comparisons.baselines.unaware import Unaware
from tests.data import load

from .helpers import loans

SEX = 2
BASELINES = [Unaware, AdditiveCorrection, RefittedDIRM, ScaledLFR]

pytestmark = pytest.mark.filterwarnings("ignore:scipy.optimize.*`disp`:DeprecationWarning")  # AIF360's LFR passes it


def others(dataset):
    return np.delete(dataset.features, SEX, axis=1)


@pytest.fixture(scope="module")
def lfr():
    return ScaledLFR(sensitive_attribute="sex", seed=0).fit(loans())


@pytest.mark.parametrize("baseline", BASELINES)
def test_baselines_blank_the_column_and_leave_their_input_and_global_generators_alone(baseline):
    dataset = loans(60)
    features, labels = dataset.features.copy(), dataset.labels.copy()
    generators = pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002
    repaired = baseline(sensitive_attribute="sex", seed=7).fit(dataset).transform(dataset)
    assert pickle.dumps((random.getstate(), np.random.get_state())) == generators  # noqa: NPY002
    assert not repaired.features[:, SEX].any()
    np.testing.assert_array_equal(repaired.protected_attributes[:, 1], features[:, SEX])
    np.testing.assert_array_equal(dataset.features, features)
    np.testing.assert_array_equal(dataset.labels, labels)


def test_unaware_changes_nothing_else():
    dataset = loans()
    np.testing.assert_array_equal(
        others(Unaware(sensitive_attribute="sex", seed=0).transform(dataset)), others(dataset)
    )


def test_additive_correction_is_the_residual_of_a_weighted_regression_on_the_training_rows():
    train, test = loans(), loans(50, seed=1)
    train.instance_weights = np.random.default_rng(0).uniform(0.1, 3, 400)
    regression = LinearRegression().fit(train.features[:, [SEX]], others(train), sample_weight=train.instance_weights)
    residuals = others(test) - regression.predict(test.features[:, [SEX]])
    repaired = AdditiveCorrection(sensitive_attribute="sex", seed=0).fit(train).transform(test)
    pooled = np.average(others(train), axis=0, weights=train.instance_weights)
    np.testing.assert_allclose(others(repaired), residuals + pooled, atol=1e-8)


def test_dirm_is_aif360s_full_repair_of_the_named_attribute():
    dataset = loans()
    repaired = RefittedDIRM(sensitive_attribute="sex", seed=0).transform(dataset)
    expected = DisparateImpactRemover(repair_level=1.0, sensitive_attribute="sex").fit_transform(dataset)
    np.testing.assert_array_equal(others(repaired), others(expected))
    male, height = dataset.features[:, SEX] == 1, repaired.features[:, dataset.feature_names.index("height")]
    assert abs(height[male].mean() - height[~male].mean()) < 2  # 13 before


def test_lfr_predicts_well_from_unscaled_features_and_labels_coded_1_and_2(lfr):
    test = loans(seed=1)
    assert np.mean(lfr.transform(test).labels == test.labels) > 0.85


def test_lfr_output_is_in_the_original_units(lfr):
    test = loans(seed=1)
    assert lfr.transform(test).features[:, 1].mean() == pytest.approx(test.features[:, 1].mean(), rel=0.2)


def test_lfr_does_not_read_the_labels_it_transforms(lfr):
    test, flipped = loans(seed=1), loans(seed=1)
    flipped.labels = 3 - flipped.labels
    np.testing.assert_array_equal(lfr.transform(flipped).features, lfr.transform(test).features)
    np.testing.assert_array_equal(lfr.transform(flipped).labels, lfr.transform(test).labels)


def test_lfr_has_the_budget_to_learn_a_wide_table():
    train = load("german").subset(range(100))
    decided = ScaledLFR(sensitive_attribute="sex", seed=0).fit(train).transform(train).labels
    majority = np.mean(train.labels == train.favorable_label)
    assert np.mean(decided == train.labels) > majority + 0.1
