"""The command `aif360-gansan`."""

from .commands import main

__all__ = ["main"]
