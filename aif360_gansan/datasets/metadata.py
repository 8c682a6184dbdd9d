"""What we keep in a dataset's `metadata`, which follows it through splits and transforms."""

from collections.abc import Hashable
from typing import Any, TypedDict

HIDDEN_KEY = "hidden_attributes"
SCHEMA_KEY = "frame_schema"


class ColumnRecord(TypedDict, total=False):
    """How `to_frame` restores one of the columns that `from_frame` was given."""

    dtype: Any
    levels: dict[str, Hashable]
    weights: bool
