"""The column that names the rows."""

import re

import numpy as np

from .cells import BadCell, Cells, Objects, as_objects
from .text import tidy

WHOLE_WITH_POINT = re.compile(r"(?<=^\d)(\d*)\.0$")


def read_ids(cells: Cells) -> Objects:
    """Each row's id as text, which is the same whether the file holds 7, 7.0 or "7"."""
    ids = as_objects([WHOLE_WITH_POINT.sub(r"\1", tidy(cell)) for cell in cells.distinct])
    if (empty := np.flatnonzero((ids == "") | (cells.distinct != cells.distinct))).size:
        raise cells.explain(BadCell(empty[0], "but --id needs an id in every row. Fill it in, or name another column."))
    return ids[cells.codes]
