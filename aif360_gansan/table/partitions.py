"""Dask DataFrames, which are recognised without importing Dask."""

from collections.abc import Callable
from typing import Any

import pandas as pd


def is_partitioned(data: object) -> bool:
    return hasattr(type(data), "map_partitions") and hasattr(data, "columns")


def map_partitions(data: Any, repair: Callable[[pd.DataFrame], pd.DataFrame]) -> Any:
    """A lazy repair of each partition. Left to guess the output, Dask would try made-up rows of no known group."""
    from dask.dataframe.utils import clear_known_categories

    # A repair may add a category, so each partition's own are the ones that count.
    return data.map_partitions(repair, meta=clear_known_categories(repair(data._meta), index=False))
