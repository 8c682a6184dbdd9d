"""A sanitizer fitted outside the harness, for the studies that look at its rows."""

from pathlib import Path

import pandas as pd

from aif360_gansan.sklearn import GANSan

from ..errors import UsageError
from .recipes import Recipe


def sanitize(
    table: pd.DataFrame,
    train_rows: pd.Index,
    *,
    sensitive: str,
    label: str,
    recipe: Recipe,
    alpha: float,
    seed: int,
    fits: Path,
) -> pd.DataFrame:
    """All of `table`, as a sanitizer fitted on `train_rows` rewrites it. The true groups stay, for scoring."""
    features, labels = table.drop(columns=label), table[label]
    sanitizer = GANSan(
        prot_attr=sensitive, alpha=alpha, random_state=seed, checkpoint_dir=fits / "checkpoints", **recipe.options
    )
    try:
        sanitizer.fit(features.loc[train_rows], labels.loc[train_rows])
    except (ValueError, FloatingPointError) as error:
        raise UsageError(str(error)) from error
    features, labels = sanitizer.transform_with_label(features, labels)
    return features.assign(**{label: labels, sensitive: table[sensitive]})
