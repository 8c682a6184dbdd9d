"""The methods, datasets and classifiers on offer. Nothing heavy is imported until it is needed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

# The attributes that each loader can make sensitive, its default first.
DATASETS = {"adult": ("sex", "race"), "german": ("sex", "age"), "compas": ("race", "sex"), "law": ("race", "sex")}
CLASSIFIERS = {
    "gb": "gradient boosting",
    "mlp": "a multilayer perceptron",
    "svm": "a support vector machine",
    "logistic": "logistic regression",
    "naive-bayes": "naive Bayes",
}
OWN_CLASSIFIER = "own"  # in the results of a method that is itself a classifier
ATTACKERS = ("boosting", "lookup", "forest", "mlp", "linear", "svm")
REFERENCE = "unaware"
YOUR_OWN = "Your own: "  # how the description of a user's method starts


@dataclass(frozen=True)
class Method:
    """A preprocessor to compare.

    Attributes:
        target: `module:Class`, or the user's own object or class.
        options: What the harness sets unless the user does.
        warm_up_options: Options that shorten the untimed run which loads the method's code.
        uses_torch: Whether to load torch once for all its trials.
        notice: What to tell someone who is waiting for it.
    """

    target: Any
    description: str
    options: Mapping[str, Any] = field(default_factory=dict)
    warm_up_options: Mapping[str, Any] = field(default_factory=dict)
    uses_torch: bool = False
    notice: str = ""


def _gansan(description: str, notice: str = "", **options: Any) -> Method:
    brief = {"epochs": 1, "discriminator_steps": 1, "target_ber": None, "checkpoint_dir": None}
    return Method("aif360_gansan:GANSan", description, {"verbose": False, **options}, brief, True, notice)


def _baseline(name: str, description: str, notice: str = "", **options: Any) -> Method:
    return Method(f"{__package__}.baselines.{name}", description, options, notice=notice)


def _network(name: str, description: str, notice: str = "", **options: Any) -> Method:
    return Method(f"{__package__}.baselines.{name}", description, options, {"epochs": 1}, True, notice)


SLOW = "{} on a table of Adult's size. Ctrl-C keeps what has finished; --rows makes the table smaller."
METHODS = {
    "gansan": _gansan("A sanitizer trained against a network that tries to infer the group."),
    "gansan-label": _gansan("GANSan that reads and rewrites the label too.", sanitize_label=True),
    "gansan-paper": _gansan(
        "GANSan with the paper's networks and schedule, which reads and rewrites the label.",
        SLOW.format("Without a GPU, GANSan's published recipe needs hours a fold"),
        recipe="paper",
        sanitize_label=True,
    ),
    "spn": Method(
        "aif360_gansan:SPNAdjustment",
        "Subtracts the group's contribution, as a sum-product network estimates it. Meant for linear models.",
    ),
    "spn-centred": Method(
        "aif360_gansan:SPNAdjustment",
        "The SPN paper's technique 2: residuals to train on, and one average contribution taken from all test rows.",
        {"technique": "centred"},
    ),
    "spn-safe": Method(
        "aif360_gansan:SPNAdjustment",
        "Keeps only the columns that a sum-product network finds independent of the group.",
        {"technique": "safe"},
    ),
    "percentile": Method(
        "aif360_gansan:PercentileEquivalence", "Maps each column, one by one, to a distribution that all groups share."
    ),
    "joint-percentile": Method(
        "aif360_gansan:JointPercentileEquivalence",
        "Maps each column by its percentile given the group and the columns already repaired.",
    ),
    "original": _baseline("original:Original", "The table as it is: the classifier sees the sensitive column."),
    REFERENCE: _baseline("unaware:Unaware", "Only drops the sensitive column."),
    "majority": _baseline("majority:Majority", "Gives everyone the commonest label."),
    "additive": _baseline("additive:AdditiveCorrection", "Shifts each column so that all groups share its mean."),
    "thresholds": _baseline(
        "thresholds:GroupThresholds", "fairlearn's per-group thresholds: about the best accuracy that parity allows."
    ),
    "reweighing": _baseline("reweighing:Reweighted", "AIF360's Reweighing, which changes only the training weights."),
    "correlation-remover": _baseline(
        "correlation:CorrelationRemoval", "fairlearn's CorrelationRemover, which takes out linear dependence."
    ),
    "dirm": _baseline("dirm:RefittedDIRM", "AIF360's DisparateImpactRemover."),
    "lfr": _baseline(
        "lfr:ScaledLFR",
        "AIF360's LFR (learning fair representations) on standardised features.",
        SLOW.format("AIF360's LFR needs over 20 minutes a fold"),
    ),
    "lfr-k50": _baseline(
        "lfr:ScaledLFR",
        "AIF360's LFR with the 50 prototypes and the weights that the GANSan paper timed.",
        SLOW.format("AIF360's LFR with 50 prototypes needs many minutes a fold"),
        prototypes=50,
        reconstruct_weight=0.01,
        fairness_weight=50,
        gradients=1,
    ),
    "lfr-sklearn": Method(
        f"{__package__}.baselines.lfr_sklearn:SklearnLFR", "The LFR of aif360.sklearn, in torch.", uses_torch=True
    ),
    "adversarial": _network("adversarial:AdversarialClassifier", "fairlearn's adversarial classifier (MUBAL)."),
    "laftr": _network("laftr:AdversarialRepresentation", "An ALFR/LAFTR-style adversarial representation."),
    "fairgan": _network("fairgan:FairGAN", "FairGAN on a short schedule, which generates a table."),
    "fairgan-published": _network(
        "fairgan:FairGAN",
        "FairGAN on its published schedule.",
        SLOW.format("Without a GPU, FairGAN's published schedule needs hours a fold"),
        schedule="published",
    ),
    "fairgan-plus": _network("fairgan:FairGANPlus", "FairGAN+-style, with a classifier in the game; short schedule."),
    "fairgan-plus-published": _network(
        "fairgan:FairGANPlus",
        "FairGAN+-style on FairGAN's published schedule.",
        SLOW.format("Without a GPU, FairGAN's published schedule needs hours a fold"),
        schedule="published",
    ),
}
# The slow baseline comes last, so that an interrupted run has the most to show.
DEFAULT_METHODS = ("gansan", "spn", "percentile", "joint-percentile", REFERENCE, "dirm", "lfr")


def split_entry(entry: str) -> tuple[str, str]:
    """The name and the source of a method given as `source` or `name=source`."""
    name, _, source = entry.rpartition("=")
    return name.strip() or source.strip(), source.strip()
