"""Loading a saved model as the front end that wrote it."""

import os
from typing import Any

from . import preprocessing, sklearn
from .storage.saving import load_one_of


def load(path: str | os.PathLike[str], *, key: str | bytes | int | None = None) -> Any:
    """The fitted model that `save` wrote, as the class that it was. Loading runs no code from the file.

    Args:
        path: The file.
        key: A secret of your own, to use as the noise key in place of the file's. The same secret gives the
            same repairs. A file saved with `with_key=False` needs one.

    Raises:
        ValueError: If the file is no saved model, or is damaged, too large or from a newer release.
    """
    classes = [getattr(package, name) for package in (preprocessing, sklearn) for name in package.__all__]
    return load_one_of(classes, path, key)
