"""Learning a `Conditional`.

This is NumPy rather than torch because every column needs its own network, and at this size torch's
overhead for a step is larger than the arithmetic.
"""

from itertools import pairwise

import numpy as np

from ....table.arrays import Floats, Ints
from ....table.table import Table
from ...network import on_grid, softmax
from ...sampling import batches
from .conditional import Conditional
from .priors import prior_precisions

HIDDEN = 48
MOST_OWN_HEADS = 8
BATCH = 512
EPOCHS = 10
STEPS = (60, 450)
RATE = 0.02
SCALING_ROWS = 4000
VARIANCE_FLOOR = 0.05


def fit_conditional(context: Floats, targets: Floats, table: Table, rng: np.random.Generator) -> Conditional:
    """Learn `targets`, which are rows by cells and sum to 1 in each row. Both matrices are float32."""
    sample = context[:: max(1, len(table) // SCALING_ROWS)]
    centre, scale = sample.mean(axis=0), 1 / np.sqrt(sample.var(axis=0) + VARIANCE_FLOOR)
    variances = sample.var(axis=0) * scale**2
    precisions = prior_precisions(context, scale, variances, targets, table.groups)
    network = _Trainee(variances, precisions, targets, table, rng)
    steps = int(np.clip(EPOCHS * len(table) / BATCH, *STEPS)) if context.shape[1] else 0
    for step, rows in enumerate(batches(table.groups, table.weights, steps, BATCH, rng), 1):
        rows = rows[np.argsort(network.head_of[table.groups[rows]], kind="stable")]
        gradients = network.gradients((context[rows] - centre) * scale, table.groups[rows], targets[rows])
        network.descend(gradients, step, RATE * (1 - step / (steps + 1)))
    return network.frozen(centre, scale).calibrated(context, targets, table.groups, table.weights)


class _Trainee:
    """The weights during training. Head 0 is shared, and the others are differences from it."""

    def __init__(
        self,
        variances: Floats,
        precisions: tuple[float, float],
        targets: Floats,
        table: Table,
        rng: np.random.Generator,
    ) -> None:
        n_own = min(table.n_groups, MOST_OWN_HEADS)
        self.head_of = np.zeros(table.n_groups, int)
        self.head_of[np.argsort(-table.group_shares, kind="stable")[:n_own]] = np.arange(1, n_own + 1)
        self.members = np.c_[np.eye(table.n_groups), np.ones(table.n_groups)].astype(np.float32)
        self.penalties = (np.repeat(precisions, [1, n_own]) / len(table)).astype(np.float32)
        self.head_rates = np.r_[1, [0.5] * n_own].astype(np.float32)[:, None, None]

        spread = 0.7 / np.sqrt(max(variances.sum(), 1))
        self.inner = rng.normal(0, spread, (HIDDEN, len(variances))).astype(np.float32)
        self.shifts = np.zeros((table.n_groups + 1, HIDDEN), np.float32)
        self.heads = np.zeros((n_own + 1, targets.shape[1], len(variances) + HIDDEN), np.float32)
        self.biases = np.zeros((table.n_groups + 1, targets.shape[1]), np.float32)
        counts = np.array([np.bincount(table.groups, table.weights * cell, table.n_groups) for cell in targets.T]).T
        self.biases[:-1] = np.log(counts / counts.sum(axis=1, keepdims=True) + 0.3 / len(table))
        self.weights = [self.inner, self.shifts, self.heads, self.biases]
        self.moments = [(np.zeros_like(array), np.zeros_like(array)) for array in self.weights]

    def gradients(self, inputs: Floats, groups: Ints, targets: Floats) -> list[Floats]:
        """Of the penalised cross-entropy, for rows sorted by head."""
        members, heads = self.members[groups], self._whole_heads()
        units = np.maximum(inputs @ self.inner.T + members @ self.shifts, 0)
        features = np.hstack([inputs, units])
        parts = [slice(*ends) for ends in pairwise(np.searchsorted(self.head_of[groups], range(len(heads) + 1)))]
        logits = np.hstack([head @ features[part].T for head, part in zip(heads, parts, strict=True)])
        errors = (softmax(logits + self.biases.T @ members.T).T - targets) / len(groups)

        of_heads = np.stack([errors[part].T @ features[part] for part in parts])
        of_heads[0] = of_heads.sum(axis=0)
        of_units = np.vstack([errors[part] @ head[:, -HIDDEN:] for head, part in zip(heads, parts, strict=True)])
        of_units *= units > 0
        return [
            of_units.T @ inputs + self.penalties[0] * self.inner,
            members.T @ of_units,
            of_heads + self.penalties[:, None, None] * self.heads,
            members.T @ errors,
        ]

    def descend(self, gradients: list[Floats], step: int, rate: float) -> None:
        """One step of Adam."""
        rate *= (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for array, gradient, (mean, square) in zip(self.weights, gradients, self.moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            array -= (rate * self.head_rates if array is self.heads else rate) * mean / (np.sqrt(square) + 1e-6)

    def frozen(self, centre: Floats, scale: Floats) -> Conditional:
        """The same function of inputs that are neither centred nor scaled."""
        inner, heads = self.inner * scale, self._whole_heads()
        heads[:, :, :-HIDDEN] *= scale
        shifts = self.members @ self.shifts - inner @ centre
        biases = self.members @ self.biases - heads[self.head_of, :, :-HIDDEN] @ centre
        return Conditional(on_grid(inner), on_grid(shifts), on_grid(heads), on_grid(biases), self.head_of)

    def _whole_heads(self) -> Floats:
        heads = self.heads.copy()
        heads[1:] += heads[0]
        return heads
