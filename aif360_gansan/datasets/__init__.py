"""Benchmark datasets, users' files, and conversion between DataFrames and BinaryLabelDataset."""

from .decode import to_frame
from .encode import from_frame
from .loaders import load_adult, load_compas, load_german, load_law
from .reading.table import read_table

__all__ = ["from_frame", "load_adult", "load_compas", "load_german", "load_law", "read_table", "to_frame"]
