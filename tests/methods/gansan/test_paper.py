"""The paper's recipe, against its Table 3 and Algorithm 1."""

import numpy as np
import pytest
import torch
from sklearn.metrics import balanced_accuracy_score

from aif360_gansan.methods.gansan.paper import PaperTrainer, _balanced_error
from aif360_gansan.methods.gansan.plan import PAPER_ALPHAS, Plan
from aif360_gansan.sklearn import GANSan
from aif360_gansan.table.noise import RowNoise
from tests.methods import tables
from tests.methods.tables import as_table

TABLE = as_table(tables.people(640))


def trainer(table=TABLE, alpha=0.5):
    return PaperTrainer(table, Plan("paper", alpha, 40, 50, True, 0), torch.device("cpu"), np.random.default_rng(0))


def test_the_defaults_are_the_published_ones():
    plan = GANSan(recipe="paper")._plan(1000, seed=0)
    assert (plan.epochs, plan.discriminator_steps) == (40, 50)
    assert all(map(plan.judges, range(40)))
    assert PAPER_ALPHAS[:6] == (0.6, 0.8, 0.9, 0.95, 0.975, 0.9875)


def test_the_networks_have_the_published_widths():
    own = trainer()
    width = 1 + 1 + 1 + 2 + 4  # score, kids with its five values, gain; owns and job as one-hots
    assert [len(biases) for _, biases in own.sanitizer.layers] == [width] * 3
    assert [len(biases) for _, biases in own.discriminator.layers] == [16 * width, 8 * width, 4 * width, 2 * width, 2]


def test_the_discriminator_takes_fifty_steps_a_batch_and_the_sanitizer_one_for_each_loss():
    own = trainer()
    assert len(list(own.train_epoch(0, np.random.default_rng(0)))) == 640 / 64
    assert (own.sanitizer_adam.counts[0], own.discriminator_adam.counts[0]) == (10 * (9 + 1), 500)


def test_the_sanitizer_descends_each_entry_of_the_vector_loss_in_turn(monkeypatch):
    monkeypatch.setattr("aif360_gansan.methods.gansan.paper.RATE", 0.01)
    monkeypatch.setattr("aif360_gansan.methods.gansan.layers.LOSSES_AT_ONCE", 4)
    own, oracle = trainer(alpha=0.7), trainer(alpha=0.7)
    rows, noise = torch.arange(64), torch.linspace(-1, 1, 256).reshape(64, 4)
    own._train_sanitizer(rows, noise)

    sanitized, weights = oracle._sanitize(rows, noise), oracle.sanitizer_adam.weights
    leak = 0.5 - _balanced_error(oracle._discriminate(sanitized).clamp(0, 1), oracle.groups[rows])
    losses = [*(0.3 * (sanitized - oracle.rows[rows]).abs().mean(dim=0)), 0.7 * leak]
    for gradients in [torch.autograd.grad(loss, weights, retain_graph=True) for loss in losses]:
        oracle.sanitizer_adam.step(gradients, 0.01)
    torch.testing.assert_close(own.sanitizer_adam.weights, weights)


@pytest.mark.parametrize("n_groups", [2, 4])
def test_the_soft_balanced_error_is_scikit_learns_on_hard_guesses(n_groups):
    groups, guesses = np.random.default_rng(0).integers(0, n_groups, (2, 200))
    found = _balanced_error(torch.eye(n_groups)[guesses], torch.eye(n_groups)[groups])
    assert found.item() == pytest.approx(1 - balanced_accuracy_score(groups, guesses))


def test_the_frozen_sanitizer_is_the_torch_network_decoded():
    own = trainer()
    with torch.no_grad():
        own.sanitizer.layers[0][0][-4:] = 0  # the two draw their noise differently
        own.sanitizer.layers[-1][0].mul_(10)
        expected = own.encoding.decode(own._sanitize(torch.arange(640), torch.zeros(640, 4)).double().numpy())
    found = own.freeze().sanitize(TABLE, RowNoise.fresh(len(TABLE), np.random.default_rng(0)))
    assert np.isclose(found, expected, rtol=0.01, atol=0.01).mean() > 0.99


@pytest.mark.filterwarnings("ignore:GANSan collapsed")
def test_alpha_trades_fidelity_for_the_discriminators_error(monkeypatch):
    monkeypatch.setattr("aif360_gansan.methods.gansan.paper.RATE", 2e-3)  # the published rate needs minutes
    options = {"prot_attr": "sex", "recipe": "paper", "epochs": 6, "discriminator_steps": 3, "random_state": 0}
    faithful, protective = (
        GANSan(alpha=alpha, **options).fit(tables.people(4000)).history_.iloc[-1] for alpha in (0, 0.9)
    )
    assert faithful["damage"] < protective["damage"]
    assert faithful["discriminator_ber"] + 0.1 < protective["discriminator_ber"]
