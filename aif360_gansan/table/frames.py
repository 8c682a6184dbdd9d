"""Taking the sensitive attributes out of a DataFrame or an AIF360 dataset."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse

from .arrays import Floats
from .layout import with_text_names
from .messages import listing, require_known
from .partitions import is_partitioned


class ShapeError(TypeError, ValueError):
    """A bad type to our callers, and a bad value to scikit-learn's."""


def as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    expected = f"Expected a pandas DataFrame or a 2-D array, got {type(data).__name__}"
    if issparse(data):
        raise TypeError(f"{expected}. A sparse matrix is not supported: convert it with toarray().")
    if is_partitioned(data):
        raise TypeError(f"{expected} of Dask, which only transform takes. Use a sample: X.sample(frac=0.1).compute().")
    if hasattr(data, "to_pandas") and hasattr(data, "schema"):  # a table of Arrow or Polars
        return data.to_pandas()
    if not isinstance(data, list | tuple) and not hasattr(data, "__array__"):
        raise TypeError(f"{expected}.")
    array = np.asarray(data)
    if array.ndim != 2:
        raise ShapeError(f"{expected} of shape {array.shape}. Reshape your data to rows by columns.")
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported: the array should hold real numbers or categories.")
    return pd.DataFrame(data if isinstance(data, list | tuple) else array)


def row_ids(names: Iterable[Hashable]) -> NDArray[np.object_]:
    return np.array([str(name) for name in names], dtype=object)


def split_sensitive(
    frame: pd.DataFrame, attributes: Sequence[str], parameter: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The other columns, and the attributes, each of which is a column or else an index level."""
    frame = with_text_names(frame)
    levels = {str(name): position for position, name in enumerate(frame.index.names) if name is not None}
    require_known(attributes, [*frame.columns, *levels], parameter)
    sensitive = {
        name: (frame[name] if name in frame.columns else frame.index.get_level_values(levels[name])).array
        for name in attributes
    }
    return frame.drop(columns=[name for name in sensitive if name in frame.columns]), pd.DataFrame(sensitive)


def split_dataset(dataset: Any, attributes: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The same for an AIF360 dataset, whose `protected_attributes` stay true through a repair."""
    frame = with_text_names(pd.DataFrame(_by_column(dataset.features), columns=dataset.feature_names, copy=False))
    if np.isnan(dataset.features).any():
        raise ValueError(
            f"An AIF360 dataset cannot hold missing values, but {listing(frame.columns[frame.isna().any()])} "
            "has some. Fill them, or use aif360_gansan.sklearn on a DataFrame."
        )
    protected = dict(zip(dataset.protected_attribute_names, dataset.protected_attributes.T, strict=True))
    require_known(attributes, dict.fromkeys([*protected, *frame.columns]), "sensitive_attribute")
    sensitive = {name: protected[name] if name in protected else frame[name] for name in attributes}
    return frame.drop(columns=[name for name in sensitive if name in frame.columns]), pd.DataFrame(sensitive)


def _by_column(matrix: Floats, block: int = 512) -> Floats:
    """`matrix` in column order. Blocks that fit the cache make this several times faster than NumPy's."""
    if matrix.flags.f_contiguous:
        return matrix
    copied = np.empty(matrix.shape, order="F")
    for start in range(0, len(matrix), block):
        copied[start : start + block] = matrix[start : start + block]
    return copied
