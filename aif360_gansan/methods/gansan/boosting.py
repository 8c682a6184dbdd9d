"""A table as scikit-learn's histogram boosting takes it."""

import numpy as np

from ...table.arrays import Floats
from ...table.columns import Categorical
from ...table.table import Table


def categorical_mask(table: Table) -> list[bool]:
    """The columns that it can treat as categories."""
    return [isinstance(column, Categorical) and len(column.levels) < 255 for column in table.columns]


def training_values(table: Table) -> Floats:
    """The values, with zeros for a column that is missing throughout, which it cannot bin."""
    return np.where(np.isnan(table.values).all(axis=0), 0, table.values)
