"""LearnSPN: growing a network by splitting variables where it can, and rows where it cannot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...table.arrays import Floats, Ints
from .clustering import split_rows
from .independence import components
from .leaves import fit_leaves
from .network import Network
from .variables import Block, Variable

# Clusters that shed a few rows at a time would otherwise cost time quadratic in the rows.
MAX_DEPTH = 40


@dataclass(frozen=True)
class Learner:
    """The settings of LearnSPN, most of which `aif360_gansan.spn.SPN` describes.

    Attributes:
        given_first: The network will only be asked about one variable at a time, given the first.
            Whatever is independent of the first then needs no structure, which saves most of the work.
        guided: Steer the clusters toward the states of the first variable.
    """

    threshold: float
    min_effect: float
    min_rows: int
    smoothing: float
    given_first: bool = False
    guided: bool = False

    def learn(
        self, variables: Sequence[Variable], values: Sequence[Floats], weights: Floats, rng: np.random.Generator
    ) -> Network:
        """Learn a network of `variables`, whose columns of `values` are passed one by one."""
        table = Block.of(variables, values, weights)
        nodes = [(0, False, 0.0)]
        # Each cell belongs to the deepest product node that has it, and ends in a leaf of that node.
        owners = np.zeros(table.states.shape, dtype=np.int32)
        pending: list[tuple[int, int, Ints, Ints, Block]]
        pending = [(0, 0, np.arange(len(variables)), np.arange(len(table)), table)]
        while pending:
            product, depth, scope, rows, block = pending.pop()
            is_leaf = np.ones(len(scope), dtype=bool)
            for members in self._linked_sets(block) if depth < MAX_DEPTH else []:
                linked = block.take_variables(members)
                in_first = split_rows(linked, rng, self.guided)
                if in_first.all() or not in_first.any():
                    continue
                is_leaf[members] = False
                mixture = len(nodes)
                nodes.append((product, True, 0.0))
                for cluster in (np.flatnonzero(in_first), np.flatnonzero(~in_first)):
                    part = linked.take_rows(cluster)
                    pending.append((len(nodes), depth + 1, scope[members], rows[cluster], part))
                    nodes.append((mixture, False, np.log(part.weights.sum() / block.weights.sum())))
            owners[np.ix_(scope[is_leaf], rows)] = product

        parents, is_sum, log_weights = map(np.array, zip(*nodes, strict=True))
        leaves = tuple(
            fit_leaves(variable, cells, table.weights, owner, self.smoothing)
            for variable, cells, owner in zip(variables, values, owners, strict=True)
        )
        return Network(parents, is_sum, log_weights, leaves)

    def _linked_sets(self, block: Block) -> list[Ints]:
        """The sets of two or more variables that depend on each other, and so need a mixture."""
        if len(block) < self.min_rows:
            return []
        found = components(block, self.threshold, self.min_effect)
        return [members for members in ([next(found)] if self.given_first else found) if len(members) > 1]
