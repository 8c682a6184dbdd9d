"""What a method can do, which decides how it is run and which measures mean anything for it."""

from enum import Enum


class Ability(str, Enum):
    """A method lists these, or their values, in its attribute `abilities`."""

    REPAIRS = "repairs"  # `transform` gives new rows back in the table's own columns and units
    ENCODES = "encodes"  # `transform` gives new rows back in other columns, so they cannot be compared cell by cell
    REFITS = "refits"  # it learns anew from each batch that it transforms
    RELABELS = "relabels"  # `transform` rewrites the labels
    READS_LABELS = "reads-labels"  # `transform` needs each row's label
    REWEIGHTS = "reweights"  # `transform` of the training rows changes their weights
    GENERATES = "generates"  # `generate(rows)` makes up a table, and there is no `transform`
    DECIDES = "decides"  # a classifier: `predict` gives the dataset with its decisions as labels
    SHOWS_GROUP = "shows-group"  # the classifier is given the sensitive column
