"""Making a method's object from its class, and telling what it can do."""

import copy
import inspect
import pkgutil
import warnings
from collections.abc import Mapping
from typing import Any

from aif360.algorithms import Transformer
from aif360.datasets import BinaryLabelDataset

from ..abilities import Ability
from .frame_adapter import REWEIGHING, FrameAdapter, descends_from


def build(target: Any, options: Mapping[str, Any], dataset: BinaryLabelDataset, sensitive: str, seed: int) -> Any:
    """A new object that takes and gives BinaryLabelDatasets."""
    source = pkgutil.resolve_name(target) if isinstance(target, str) else target
    if isinstance(source, type) or inspect.isfunction(source):
        method = source(**_conventional_arguments(source, dataset, sensitive, seed) | dict(options))
    else:
        if learned := [name for name, value in getattr(source, "__dict__", {}).items() if _is_learned(name, value)]:
            warnings.warn(
                f"It was given already fitted ({learned[0]}). Unless `fit` starts afresh, it may know the test rows.",
                stacklevel=1,
            )
        method = _with_options(copy.deepcopy(source), options)
    if not (hasattr(method, "fit") or hasattr(method, "fit_transform")):
        raise TypeError(f"{type(method).__name__} is neither an AIF360 Transformer nor a scikit-learn transformer.")
    return method if isinstance(method, Transformer) else FrameAdapter(method, sensitive)


def abilities_of(method: Any) -> frozenset[Ability]:
    """Those that it declares, or else those that its class suggests."""
    inner = method.transformer if isinstance(method, FrameAdapter) else method
    if (declared := getattr(inner, "abilities", None)) is not None:
        try:
            return frozenset(map(Ability, [declared] if isinstance(declared, str) else declared))
        except ValueError as error:
            raise ValueError(f"{error}. Choose from {', '.join(ability.value for ability in Ability)}.") from None
    if getattr(inner, "sanitize_label", False) or descends_from(inner, "aif360.algorithms.preprocessing.optim_preproc"):
        return frozenset({Ability.REPAIRS, Ability.RELABELS, Ability.READS_LABELS})
    if descends_from(inner, REWEIGHING) and hasattr(inner, "fit_transform"):
        return frozenset({Ability.REWEIGHTS})
    if implements(inner, "transform"):
        return frozenset({Ability.REPAIRS})
    if implements(inner, "fit_transform"):
        return frozenset({Ability.REPAIRS, Ability.REFITS})
    # A meta-estimator's `predict` may show only on its class until it is fitted.
    if implements(inner, "predict") or (inner is not method and hasattr(type(inner), "predict")):
        return frozenset({Ability.DECIDES})
    raise TypeError(f"{type(inner).__name__} has no transform, fit_transform or predict of its own.")


def implements(method: Any, name: str) -> bool:
    """AIF360's base class has every method, if only to refuse it."""
    return hasattr(method, name) and getattr(type(method), name, None) is not getattr(Transformer, name)


def _conventional_arguments(source: Any, dataset: BinaryLabelDataset, sensitive: str, seed: int) -> dict[str, Any]:
    """The attribute and the seed, under whichever of their usual names the constructor has."""
    position = dataset.protected_attribute_names.index(sensitive)
    ways_to_name_groups: list[dict[str, Any]] = [
        {"sensitive_attribute": sensitive},
        {"prot_attr": sensitive},
        {"sensitive_feature_ids": [sensitive]},
        {"sensitive_attr": sensitive},
        {
            "privileged_groups": [{sensitive: code} for code in dataset.privileged_protected_attributes[position]],
            "unprivileged_groups": [{sensitive: code} for code in dataset.unprivileged_protected_attributes[position]],
        },
    ]
    accepted = inspect.signature(source).parameters.keys()
    groups = next((way for way in ways_to_name_groups if way.keys() <= accepted), {})
    return groups | {name: seed for name in ("seed", "random_state") if name in accepted}


def _is_learned(name: str, value: Any) -> bool:
    return name.endswith("_") and not name.endswith("__") and value is not None


def _with_options(method: Any, options: Mapping[str, Any]) -> Any:
    if hasattr(method, "set_params"):
        method.set_params(**options)
        return method
    for name, value in options.items():
        if not hasattr(method, name):
            raise TypeError(f"{type(method).__name__} has no option {name!r}.")
        setattr(method, name, value)
    return method
