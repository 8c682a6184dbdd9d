"""Percentile equivalence, a column at a time and jointly."""
