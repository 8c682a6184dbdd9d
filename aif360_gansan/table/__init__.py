"""Turns users' tables into the arrays that methods work on, and back. Internal."""
