"""How to repeat a comparison."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from .settings import Settings, as_flag

COMMAND = "aif360-gansan-compare"
# Spelt out even at their defaults, which may change.
ALWAYS = ("methods", "sensitive", "folds", "seed")
# A colleague has another cluster, and the address may say too much.
NEVER = ("dataset", "objects", "scheduler")


def rerun_text(settings: Settings, out: str = "results") -> str:
    """The command line that repeats the comparison or, if it was given Python objects, the call."""
    defaults = Settings.defaults()
    chosen = {
        each.name: getattr(settings, each.name)
        for each in fields(settings)
        if each.name not in NEVER and (each.name in ALWAYS or getattr(settings, each.name) != defaults[each.name])
    }
    if settings.objects:
        keywords = "".join(f"    {name}={value!r},\n" for name, value in (chosen | {"out": out}).items())
        call = f"comparisons.compare(\n    {settings.dataset!r},\n{keywords})"
        return f"# With the same objects in place of their names:\n{call}"
    words = [word for name, value in chosen.items() for word in _flags(name, value)]
    return shlex.join([COMMAND, settings.dataset, *words, "--out", out])


def as_flag_value(value: Any) -> str:
    """Text that `--set` and `--sweep` read back as this value."""
    plain = isinstance(value, str) and value.isidentifier() and value.lower() not in ("true", "false", "null", "none")
    return value if plain else json.dumps(value, default=repr)


def _flags(name: str, value: Any) -> Iterator[str]:
    flag = as_flag(name)
    if name in ("parameters", "sweep"):
        for method, options in value.items():
            for option, given in options.items():
                values = given if name == "sweep" else [given]
                # A list with quotes or brackets in it is read as JSON, where words need quotes too.
                words = all(isinstance(each, str) and as_flag_value(each) == each for each in values)
                shown = ",".join(values if words else (json.dumps(each, default=repr) for each in values))
                yield from ("--set" if name == "parameters" else flag, f"{method}.{option}={shown}")
    elif name in ("validation", "scaling"):
        yield flag
    elif name in ("favorable", "privileged") and isinstance(value, list | tuple):
        for each in value:  # One by one, as a value may hold a comma.
            yield from (flag, str(each))
    else:
        yield from (flag, ",".join(value) if isinstance(value, tuple) else str(value))
