"""Percentile equivalence of each column, given the columns already repaired."""
