"""The methods and datasets on offer. Nothing heavy is imported until it is needed."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .results import Mark

# The attributes that each loader can make sensitive, its default first.
DATASETS = {"adult": ("sex", "race"), "german": ("sex", "age"), "compas": ("race", "sex"), "law": ("race", "sex")}
REFERENCE = "unaware"


@dataclass(frozen=True)
class Method:
    """A preprocessor to compare.

    Attributes:
        target: `module:Class` of an AIF360 Transformer that takes `sensitive_attribute` and `seed`.
        marks: Caveats that hold for all its results.
        options: What the harness always sets.
        warm_up_options: Options that shorten the untimed run which loads the method's code.
        notice: What to tell someone who is waiting for it.
    """

    target: str
    description: str
    default: bool = True
    marks: tuple[Mark, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    warm_up_options: Mapping[str, Any] = field(default_factory=dict)
    notice: str = ""

    def build(self, sensitive: str, seed: int, **options: Any) -> Any:
        module, _, name = self.target.partition(":")
        transformer = getattr(importlib.import_module(module, __package__), name)
        return transformer(sensitive_attribute=sensitive, seed=seed, **self.options, **options)


# Slow baselines come last, so that an interrupted run has the most to show.
METHODS = {
    "gansan": Method(
        "aif360_gansan:GANSan",
        "A sanitizer trained against a network that tries to infer the group.",
        options={"verbose": False},
        warm_up_options={"epochs": 1},
    ),
    "spn": Method(
        "aif360_gansan:SPNAdjustment",
        "Subtracts the group's contribution, as a sum-product network estimates it. Meant for linear models.",
    ),
    "percentile": Method(
        "aif360_gansan:PercentileEquivalence", "Maps each column, one by one, to a distribution that all groups share."
    ),
    "joint-percentile": Method(
        "aif360_gansan:JointPercentileEquivalence",
        "Maps each column by its percentile given the group and the columns already repaired.",
    ),
    REFERENCE: Method(".baselines.unaware:Unaware", "Only drops the sensitive column."),
    "additive": Method(
        ".baselines.additive:AdditiveCorrection", "Shifts each column so that all groups share its mean.", default=False
    ),
    "dirm": Method(
        ".baselines.dirm:RefittedDIRM", "AIF360's DisparateImpactRemover at full repair.", marks=(Mark.REFITTED,)
    ),
    "lfr": Method(
        ".baselines.lfr:ScaledLFR",
        "AIF360's LFR (learning fair representations) on standardised features.",
        notice="AIF360's LFR needs many minutes a fold on a large or wide table. Ctrl-C keeps what has finished; "
        "--rows makes the table smaller.",
    ),
}
DEFAULT_METHODS = tuple(name for name, method in METHODS.items() if method.default)
