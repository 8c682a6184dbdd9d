"""Taking the sensitive attributes out of a DataFrame or an AIF360 dataset."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Floats
from .layout import with_text_names
from .messages import listing, require_known


def as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    array = np.asarray(data) if isinstance(data, np.ndarray | list | tuple) else None
    if array is None or array.ndim != 2:
        shape = "" if array is None else f" of shape {array.shape}"
        raise TypeError(f"Expected a pandas DataFrame or a 2-D array, got {type(data).__name__}{shape}.")
    return pd.DataFrame(array if isinstance(data, np.ndarray) else data)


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
