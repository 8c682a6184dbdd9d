"""The words that an AIF360 dataset's metadata has for the codes of its label and protected attributes."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Meanings = Mapping[float, Hashable]


def in_words(dataset: Any, name: str, cells: ArrayLike) -> NDArray[Any]:
    """The words for the cells of the column `name`, or the cells if there is no word for each of them."""
    codes, meanings = np.asarray(cells), dict(usable_meanings(dataset)).get(name)
    if meanings is None or not np.isin(codes, list(meanings)).all():
        return codes
    distinct, positions = np.unique(codes, return_inverse=True)
    return np.fromiter((meanings[code] for code in distinct), dtype=object)[positions]


def usable_meanings(dataset: Any) -> Iterator[tuple[str, Meanings]]:
    """The maps that cover a column's declared codes and tell them apart.

    AIF360's own classes keep their default maps whatever attributes and codes they are asked for.
    """
    sides = zip(dataset.privileged_protected_attributes, dataset.unprivileged_protected_attributes, strict=False)
    labels = [getattr(dataset, side, []) for side in ("favorable_label", "unfavorable_label")]
    for key, names, declared in [
        ("protected_attribute_maps", dataset.protected_attribute_names, [np.hstack(pair) for pair in sides]),
        ("label_maps", dataset.label_names, [np.hstack(labels)]),
    ]:
        maps = dataset.metadata.get(key, [])
        if len(maps) == len(names):
            for name, meanings, codes in zip(names, maps, declared, strict=False):
                if set(codes) <= set(meanings) and len(set(meanings.values())) == len(meanings):
                    yield name, meanings
