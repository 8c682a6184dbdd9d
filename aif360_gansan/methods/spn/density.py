"""A network together with the columns it models: queries and samples in a user's own values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...table.arrays import Bools, Floats, Ints
from ...table.columns import Categorical
from ...table.fields import factorize
from ...table.messages import listing, require_known, warn
from .network import Evidence, Network
from .states import IMPOSSIBLE, Spread, read_states
from .variables import Variable

# Inference holds a number for each node and row, so rows go through in batches of this many numbers.
VALUES_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class Density:
    """The frames that its methods take have text names, and hold any of the columns."""

    variables: tuple[Variable, ...]
    network: Network
    spreads: Mapping[int, Spread]

    @property
    def names(self) -> list[str]:
        return [variable.column.name for variable in self.variables]

    def position(self, name: str, parameter: str) -> int:
        require_known([name], self.names, parameter)
        return self.names.index(name)

    def log_probability(self, values: pd.DataFrame, given: pd.DataFrame) -> Floats:
        """Either frame may have one row, which then goes with every row of the other."""
        asked, known = self._read(values, "values"), self._read_given(given)
        n_rows = len(given) if len(values) == 1 else len(values)
        impossible: Bools = np.zeros(n_rows, dtype=bool)
        for position, states in asked.items():
            if (unseen := states == IMPOSSIBLE).any():
                warn(f"{self._name_unseen(values, position, unseen)}, so its probability is 0.")
                impossible |= unseen
        joint = self._in_batches(self._log_root, {**asked, **known}, n_rows)
        return np.where(impossible, -np.inf, joint - self._in_batches(self._log_root, known, len(given)))

    def ask(self, question: Callable[[Floats], Floats], given: pd.DataFrame) -> Floats:
        """What a method of `Leaves` answers for each row of `given`."""
        known = self._read_given(given)
        return self._in_batches(lambda part, n_rows: question(self.network.reach(part, n_rows)), known, len(given))

    def sample(self, given: pd.DataFrame, n_rows: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """The cells of each column. Those of the one row of `given` are repeated as they are."""
        states = self.network.sample(self._read_given(given), n_rows, rng)
        drawn = {}
        for position, variable in enumerate(self.variables):
            column = variable.column
            if isinstance(column, Categorical):
                drawn[column.name] = np.fromiter(column.levels, dtype=object)[states[position]]
            elif column.name in given:
                drawn[column.name] = given[column.name].to_numpy(float, na_value=np.nan).repeat(n_rows)
            elif position in self.spreads:
                drawn[column.name] = self.spreads[position].draw(states[position], rng)
            else:  # Every value was missing at fit.
                drawn[column.name] = np.full(n_rows, np.nan)
        return drawn

    def _log_root(self, evidence: Evidence, n_rows: int) -> Floats:
        return self.network.log_values(evidence, n_rows)[0].copy()  # A view would keep every node's values.

    def _in_batches(self, answer: Callable[[Evidence, int], Floats], evidence: Evidence, n_rows: int) -> Floats:
        step = max(VALUES_AT_ONCE // len(self.network), 1)
        full = {position: np.broadcast_to(states, n_rows) for position, states in evidence.items()}
        parts = [
            answer({position: states[row : row + step] for position, states in full.items()}, min(step, n_rows - row))
            for row in range(0, max(n_rows, 1), step)
        ]
        return np.concatenate(parts)

    def _read(self, frame: pd.DataFrame, parameter: str) -> dict[int, Ints]:
        positions = {name: self.position(name, parameter) for name in frame.columns}
        return {position: read_states(self.variables[position], frame[name]) for name, position in positions.items()}

    def _read_given(self, given: pd.DataFrame) -> Evidence:
        evidence = self._read(given, "given")
        for position, states in evidence.items():
            if (unseen := states == IMPOSSIBLE).any():
                raise ValueError(
                    f"{self._name_unseen(given, position, unseen)}, so nothing can be conditioned on it. "
                    "Use a value that was seen, or leave the column out of given to sum over it."
                )
        return evidence

    def _name_unseen(self, frame: pd.DataFrame, position: int, unseen: Bools) -> str:
        name = self.names[position]
        return f"Column {name!r} never held {listing(factorize(frame[name][unseen])[1])} at fit"
