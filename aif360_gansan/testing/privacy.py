"""No output and no fitted model carries the original rows."""

import io
import pickle
import re
from typing import Any

import numpy as np

from .promises import check, require
from .subject import Subject
from .tables import applicants, as_dataset, features, take

ADDED_ROWS = 8000


class Inventory(pickle.Pickler):
    """The names of people, and the shapes of arrays, in an object's pickle."""

    def __init__(self, thing: object) -> None:
        super().__init__(buffer := io.BytesIO())
        self.shapes: set[tuple[int, ...]] = set()
        self.dump(thing)
        self.people = {name.decode() for name in re.findall(rb"person-\d{5}", buffer.getvalue())}

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, np.ndarray):
            self.shapes.add(part.shape)
        return NotImplemented


@check(any_table=True)
def output_holds_no_original_rows(subject: Subject) -> None:
    """An output carries neither its input nor any other row."""
    repaired = subject.transform(subject.model, take(subject.given(subject.test), [3]))
    found, own = Inventory(repaired), subject.test.instance_names[3]
    require(not found.people - {own}, f"the pickle of one repaired row names {len(found.people)} rows.")
    largest = max((np.prod(shape) for shape in found.shapes), default=0)
    require(largest <= features(repaired).shape[1], f"the pickle of one repaired row has an array of {largest} cells.")
    if subject.takes_datasets:
        for metadata in (repaired.metadata, subject.repaired.metadata):
            require(not metadata.get("previous"), "metadata['previous'] holds the input.")
            require("df" not in (metadata.get("params") or {}), "metadata['params']['df'] holds the input.")


@check(any_table=True)
def model_holds_no_rows(subject: Subject) -> None:
    """A fitted model does not carry the training rows."""
    found, rows = Inventory(subject.model), len(subject.train.labels)
    require(not found.people, f"its pickle names {len(found.people)} of them.")
    shapes = [shape for shape in found.shapes if rows in shape]
    require(not shapes, f"fitted on {rows} rows, it has arrays of the shapes {shapes}.")


@check()
def model_does_not_grow(subject: Subject) -> None:
    """On a table of few distinct values, more training rows do not make a larger model."""
    larger = subject.fit(as_dataset(applicants(len(subject.train.labels) + ADDED_ROWS)))
    growth = len(pickle.dumps(larger)) - len(pickle.dumps(subject.model))
    require(growth < ADDED_ROWS / 2, f"{ADDED_ROWS} more rows added {growth} bytes to its pickle.")


@check(datasets_only=True, any_table=True)
def output_shares_no_memory(subject: Subject) -> None:
    """Changing an output cannot change the input."""
    data = subject.given(subject.test)
    repaired = subject.transform(subject.model, data)
    arrays = ["features", "labels", "scores", "instance_weights", "protected_attributes"]
    shared = [name for name in arrays if np.shares_memory(getattr(repaired, name), getattr(data, name))]
    require(not shared, f"they share {shared}.")
