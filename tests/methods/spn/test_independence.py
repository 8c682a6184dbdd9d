"""The G-test and the dependence graph, against SciPy."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.stats import chi2_contingency
from scipy.stats.contingency import association, crosstab

from aif360_gansan.methods.spn.graph import DependenceGraph
from aif360_gansan.methods.spn.independence import components, g_tests
from aif360_gansan.methods.spn.variables import Block


def random_block(seed, n_rows=400, n_variables=8):
    """Variables that copy an earlier one in some rows, each with a state that never occurs."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 6, n_variables)
    states = rng.integers(sizes[:, None], size=(n_variables, n_rows))
    for variable in range(1, n_variables):
        copied = rng.random(n_rows) < rng.choice([0, 0.2, 0.4, 0.8])
        states[variable, copied] = states[rng.integers(variable), copied] % sizes[variable]
    return Block(states, sizes + 1, np.ones(n_rows))


def scipy_test(table):
    result = chi2_contingency(table, correction=False, lambda_="log-likelihood")
    return result.statistic, result.pvalue


def scipy_components(block, threshold, min_effect):
    tables = [[crosstab(first, second).count for second in block.states] for first in block.states]
    links = [[scipy_test(t)[1] < threshold and association(t) >= min_effect for t in row] for row in tables]
    return connected_components(np.array(links))[1]


@pytest.mark.parametrize(("seed", "n_rows"), [(0, 30), (1, 400), (2, 400), (3, 30_000)])
def test_statistic_p_value_and_effect_match_scipy(seed, n_rows):
    block, others = random_block(seed, n_rows), np.array([0, 1, 3, 4, 7])
    tests = g_tests(block, 2, others)
    tables = [crosstab(block.states[2], block.states[other]).count for other in others]
    expected = [(*scipy_test(table), association(table)) for table in tables]
    np.testing.assert_allclose(np.c_[tests.statistics, tests.p_values, tests.effects], expected, rtol=1e-6)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_weights_shape_the_table_but_their_scale_does_not_count(scale):
    block, weights = random_block(0), np.random.default_rng(1).exponential(size=400)
    table = np.zeros(block.sizes[:2] - 1)
    np.add.at(table, tuple(block.states[:2]), weights)
    effective_rows = weights.sum() ** 2 / np.sum(weights**2)
    tests = g_tests(Block(block.states, block.sizes, weights * scale), 0, np.array([1]))
    assert (tests.statistics[0], tests.p_values[0]) == pytest.approx(scipy_test(table / table.sum() * effective_rows))


def test_a_constant_is_independent_of_everything():
    block = random_block(0)
    block.states[0] = 1
    assert not g_tests(block, 0, np.arange(1, 8)).links(1.0, 0.0).any()
    assert not g_tests(block, 1, np.array([0])).links(1.0, 0.0).any()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("min_effect", [0, 0.33])
def test_connected_sets_match_those_of_all_pairs(seed, min_effect):
    block = random_block(seed)
    labels = scipy_components(block, 1e-4, min_effect)
    expected = [np.flatnonzero(labels == label).tolist() for label in dict.fromkeys(labels)]
    assert [members.tolist() for members in components(block, 1e-4, min_effect)] == expected
    graph = DependenceGraph.fit(tuple("abcdefgh"), block, 1e-4, min_effect)
    assert np.flatnonzero(graph.dependent).tolist() == expected[0]


@pytest.mark.parametrize("seed", range(3))
def test_the_weakest_link_is_the_floor_at_which_a_variable_comes_free(seed):
    block = random_block(seed, n_rows=3000, n_variables=5)
    weakest = DependenceGraph.fit(tuple("abcde"), block, 0.5, 0.0).chains[1]
    assert weakest[1:].any()
    for variable in np.flatnonzero(weakest)[1:]:
        below, above = (scipy_components(block, 0.5, weakest[variable] + step) for step in (-1e-9, 1e-9))
        assert below[variable] == below[0]
        assert above[variable] != above[0]
