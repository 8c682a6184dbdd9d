"""Options as they come from an experiment file and from flags."""

import json
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .catalog import DATASETS, DEFAULT_METHODS, split_entry
from .errors import UsageError
from .settings import as_names, require_tables

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

SHORT_NUMBER = re.compile(r"-?(\.\d+|\d+\.)")  # JSON has neither .5 nor 5.
WORDS = {"true": True, "false": False, "none": None}


def read_experiment(path: Path) -> dict[str, Any]:
    """The file's options. Its `data` and `out` are relative to its own folder."""
    try:
        options = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise UsageError(f"{path} is not valid TOML in UTF-8: {error}") from error
    if "dataset" in options:  # As run.json names it.
        options["data"] = options.pop("dataset")
    for key in options.keys() & {"parameters", "sweep"}:
        require_tables(options[key], key)
    for key in options.keys() & {"data", "out"}:
        if not isinstance(options[key], str):
            raise UsageError(f"{key} in {path} should be text, got {options[key]!r}.")
        if key == "out" or options[key] not in DATASETS:
            options[key] = path.parent / Path(options[key]).expanduser()
    return options


def without_overridden(options: dict[str, Any], flags: Mapping[str, Any]) -> dict[str, Any]:
    """The file's options, without those that a flag of another name would clash with or lose to."""
    rivals = {"jobs": "scheduler", "scheduler": "jobs"}
    kept = {name: value for name, value in options.items() if rivals.get(name) not in flags}
    left_out = _names(options.get("methods", DEFAULT_METHODS)) - _names(flags["methods"]) if "methods" in flags else ()
    for key in kept.keys() & {"parameters", "sweep"}:
        kept[key] = {method: table for method, table in kept[key].items() if method not in left_out}
    sweeps = kept.get("sweep", {})
    for method, table in with_assignments({}, flags.get("parameters", ()), "--set").items():
        if rest := {option: values for option, values in sweeps.pop(method, {}).items() if option not in table}:
            sweeps[method] = rest
    return kept


def with_assignments(tables: Any, assignments: Iterable[str], flag: str) -> Any:
    """The tables of options by method, with each METHOD.OPTION=VALUE put in. A sweep's values are a list."""
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        method, _, option = name.strip().rpartition(".")
        if not (method and option and equals):
            example = "gansan.alpha=0.6,0.9" if flag == "--sweep" else "gansan.epochs=5"
            raise UsageError(f"{flag} should be METHOD.OPTION=VALUE, such as {example}, got {assignment!r}.")
        value = _values(text) if flag == "--sweep" else _value(text)
        tables = {**tables, method: {**tables.get(method, {}), option: value}}
    return tables


def _names(methods: Any) -> set[str]:
    if isinstance(methods, Mapping):
        return set(methods)
    return {split_entry(entry)[0] for entry in as_names(methods, "methods")}


def _value(text: str) -> Any:
    """A number, a truth value or anything else that JSON reads; failing that, the text itself."""
    try:
        return json.loads(text)
    except ValueError:
        return float(text) if SHORT_NUMBER.fullmatch(text.strip()) else WORDS.get(text.strip().lower(), text.strip())


def _values(text: str) -> list[Any]:
    try:
        return json.loads(f"[{text}]")
    except ValueError:
        return [_value(part) for part in text.split(",") if part.strip()]
