"""Splitting rows in two by hard EM on a naive Bayes mixture."""

from dataclasses import replace

import numpy as np

from ...table.arrays import Bools, Floats
from .variables import Block

RESTARTS = 4
MAX_STEPS = 12
# Two clusters have few parameters, so a sample of the rows finds them as well as all would.
SAMPLE_ROWS = 512
PSEUDO_COUNT = 0.1
LEAST_EMPHASIS = 3


def split_rows(block: Block, rng: np.random.Generator, guided: bool = False) -> Bools:
    """Whether each row is likelier under the first of the two clusters of the best mixture found.

    If `guided`, the block's first variable counts at least as much as all the others together, and
    its states count alike however rare they are, so the clusters tend to part its states.
    """
    sample, emphasis = block, 1
    if guided:
        chances = block.weights / np.bincount(block.states[0], block.weights)[block.states[0]]
        rows = rng.choice(len(block), SAMPLE_ROWS, p=chances / chances.sum())
        sample = replace(block.take_rows(rows), weights=np.ones(SAMPLE_ROWS))
        emphasis = max(len(block.sizes) - 1, LEAST_EMPHASIS)
    elif len(block) > SAMPLE_ROWS:
        sample = block.take_rows(rng.choice(len(block), SAMPLE_ROWS, replace=False))
    log_priors, log_masses = _fit_mixture(sample, rng, emphasis)
    evidence = log_masses[0] - log_masses[1]
    log_odds = np.full(len(block), log_priors[0] - log_priors[1])
    for states, start in zip(block.states, block.starts, strict=True):
        log_odds += evidence[start:].take(states)
    return log_odds > 0


def _fit_mixture(block: Block, rng: np.random.Generator, emphasis: float) -> tuple[Floats, Floats]:
    """The log weight of each cluster, and its log probability of each state. The restarts run side by side."""
    one_hot = np.zeros((len(block), block.sizes.sum()))
    one_hot[np.arange(len(block)), block.states + block.starts[:, None]] = 1
    weights, sizes = block.weights / block.weights.mean(), np.repeat(block.sizes, block.sizes)

    in_first = rng.random((RESTARTS, len(block))) < 0.5
    for _ in range(MAX_STEPS):
        members = np.concatenate([in_first, ~in_first]) * weights
        totals = members.sum(axis=1, keepdims=True)
        log_priors = np.log((totals + PSEUDO_COUNT) / (len(block) + 2 * PSEUDO_COUNT))
        log_masses = np.log((members @ one_hot + PSEUDO_COUNT) / (totals + PSEUDO_COUNT * sizes))
        log_masses[:, : block.sizes[0]] *= emphasis
        first, second = (log_priors + log_masses @ one_hot.T).reshape(2, RESTARTS, -1)
        if np.array_equal(first > second, in_first):
            break
        in_first = first > second

    divides = in_first.any(axis=1) & ~in_first.all(axis=1)
    best = int(np.argmax(np.where(divides, np.maximum(first, second) @ weights, -np.inf)))
    return log_priors[best::RESTARTS, 0], log_masses[best::RESTARTS]
