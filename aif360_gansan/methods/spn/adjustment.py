"""The SPN paper's pre-processing: keep the safe columns, and take the group's contribution out of the others."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from ...table.arrays import Floats
from ...table.columns import Categorical
from ...table.groups import Groups
from ...table.layout import Repaired, Residual
from ...table.noise import RowNoise
from ...table.table import Table
from ..base import Method
from ..options import require_choice
from .graph import DependenceGraph
from .learning import Learner
from .variables import Binning, Block

Self = TypeVar("Self", bound="SPNMethod")
Technique = Literal["residual", "centred", "safe"]
TECHNIQUES = ("residual", "centred", "safe")
MIN_ROWS = 10
SMOOTHING = 0.01


@dataclass(frozen=True, eq=False)
class SPNModel:
    """The answers of the network, which is itself no longer needed.

    Attributes:
        contributions: For each column to adjust, f(a) by group, or p(x | a) as groups by levels.
        group_shares: P(a).
    """

    technique: Technique
    graph: DependenceGraph
    contributions: Mapping[str, Floats]
    group_shares: Floats

    def apply(self, table: Table, noise: RowNoise) -> Repaired:
        repaired: dict[str, Floats | Residual] = {}
        for column, values, dependent in zip(table.columns, table.values.T, self.graph.dependent[1:], strict=True):
            if not dependent:
                repaired[column.name] = values
            elif column.name in self.contributions:
                # Levels by rows, so that each output column is contiguous.
                residual = (-self.contributions[column.name].T).take(table.groups, axis=-1)
                if isinstance(column, Categorical):
                    residual[values.astype(int), np.arange(len(table))] += 1
                else:
                    residual += values
                repaired[column.name] = Residual(residual.T)
        return repaired

    def for_training(self) -> "SPNModel":
        """Under technique 2, the model that takes the same average contribution from every group."""
        if self.technique != "centred":
            return self
        averages = {
            name: np.broadcast_to(self.group_shares @ by_group, by_group.shape)
            for name, by_group in self.contributions.items()
        }
        return replace(self, contributions=averages)


@dataclass(kw_only=True, eq=False, repr=False)
class SPNMethod(Method[SPNModel]):
    """Keeps the columns that are independent of the attribute, and takes its contribution out of the rest.

    Args:
        technique: "residual" | "centred" | "safe".
    """

    technique: Technique = "residual"
    threshold: float = 1e-4
    min_effect: float = 0.0
    binning: Binning = "quantile"
    n_bins: int = 10

    @property
    def safe_features_(self) -> list[str]:
        return self._state.model.graph.columns(dependent=False)

    @property
    def dependent_features_(self) -> list[str]:
        return self._state.model.graph.columns(dependent=True)

    @property
    def dependence_(self) -> pd.DataFrame:
        return self._state.model.graph.to_frame()

    def _check_options(self) -> None:
        require_choice("technique", self.technique, TECHNIQUES)
        self._learner()

    def _learner(self) -> Learner:
        # `min_effect` is for choosing the columns: the network should follow faint dependence too.
        learner = Learner(self.threshold, self.min_effect, self.binning, self.n_bins, MIN_ROWS, SMOOTHING)
        return replace(learner, min_effect=0.0)

    def _learn(self, table: Table, groups: Groups, rng: np.random.Generator) -> SPNModel:
        learner = self._learner()
        columns = [Categorical(" and ".join(groups.attributes), tuple(range(len(groups)))), *table.columns]
        values = [table.groups.astype(float), *table.values.T]
        variables = learner.variables(columns, values, table.weights)
        names = tuple(column.name for column in columns)
        graph = DependenceGraph.fit(names, Block.of(variables, values, table.weights), self.threshold, self.min_effect)
        if self.technique == "safe":
            if graph.dependent.all():
                raise ValueError(graph.why_none_is_safe())
            return SPNModel(self.technique, graph, {}, table.group_shares)

        scope = np.flatnonzero(graph.dependent)
        network = learner.learn(
            [variables[i] for i in scope], [values[i] for i in scope], table.weights, rng, given_first=True
        )
        reach = network.reach({0: np.arange(len(groups))}, len(groups))
        contributions = {
            names[position]: leaves.distribution(reach) if leaves.means is None else leaves.expectation(reach)
            for position, leaves in zip(scope[1:], network.leaves[1:], strict=True)
        }
        return SPNModel(self.technique, graph, contributions, table.group_shares)

    def _training_side(self: Self) -> Self:
        """A copy whose `transform` gives the rows to train on."""
        side = copy.copy(self)
        side._fitted = replace(self._state, model=self._state.model.for_training())
        return side
