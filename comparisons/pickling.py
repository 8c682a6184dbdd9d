"""Pickling that works for classes defined in a script or notebook. No pickle is ever stored."""

import io
from typing import Any

import cloudpickle
from aif360.algorithms import Transformer


class Pickler(cloudpickle.Pickler):
    @classmethod
    def dumps(cls, value: Any) -> bytes:
        stream = io.BytesIO()
        cls(stream).dump(value)
        return stream.getvalue()

    def reducer_override(self, value: Any) -> Any:
        # AIF360's metaclass has no importable name, and a copy of it conflicts with Transformer's own.
        if value is type(Transformer):
            return type, (Transformer,)
        return super().reducer_override(value)
