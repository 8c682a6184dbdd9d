"""From options, however they were given, to a stored comparison."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .entrants import list_entrants, name_objects
from .errors import require_choice
from .experiment import Experiment
from .progress import Progress
from .report import render_reports
from .run import Run
from .settings import Settings
from .store import Store

OPTIONS = tuple(name for name in Settings.defaults() if name != "objects")


def launch(data: Any, out: Path | None, options: Mapping[str, Any], progress: Progress, *, fresh: bool) -> Run:
    settings, objects = read_options(data, options)
    entrants = list_entrants(settings, objects)
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(out or Path(scratch))
        run = Experiment(data, settings, entrants, progress).run(store, fresh=fresh)
    if out:
        write_reports(run, store, progress)
    return run


def read_options(data: Any, options: Mapping[str, Any]) -> tuple[Settings, dict[str, Any]]:
    """The settings, and the methods that were given as Python objects."""
    for name in options:
        require_choice(name, OPTIONS, "option")
    given = {name: value for name, value in options.items() if value is not None}
    objects: dict[str, Any] = {}
    if "methods" in given:
        given["methods"], objects = name_objects(given["methods"])
    if "sweep" in given:
        given["sweep"] = _with_lists(given["sweep"])
    is_named = isinstance(data, str | os.PathLike)
    # Not the file's folder: a path means nothing to a colleague, and may say too much.
    name = Path(data).name if is_named else type(data).__name__
    return Settings(dataset=name, objects=bool(objects) or not is_named, **given), objects


def write_reports(run: Run, store: Store, progress: Progress) -> None:
    for name in store.save_reports(render_reports(run)):
        progress.warn(f"{store.folder / name} is not ours, so it was left alone and that report is missing.")


def _with_lists(value: Any) -> Any:
    """Ranges and arrays of values as plain lists."""
    if isinstance(value, Mapping):
        return {name: _with_lists(each) for name, each in value.items()}
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else value
