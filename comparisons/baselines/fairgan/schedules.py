"""How long FairGAN trains."""

import math
from dataclasses import dataclass

SCHEDULES = ("short", "published")
SHORT_STEPS = 1500
SHORT_MAX_EPOCHS = 150


@dataclass(frozen=True)
class Schedule:
    """The batch size, and the steps of each phase."""

    batch_size: int
    autoencoder: int
    realism: int
    fairness: int


def plan(name: str, rows: int, epochs: int | None) -> Schedule:
    """The named schedule for a table of `rows`. `epochs`, if given, is the length of every phase."""
    batch_size = min(rows, 256 if name == "short" else 1000)
    per_epoch = math.ceil(rows / batch_size)
    if epochs is not None:
        return Schedule(batch_size, *3 * [epochs * per_epoch])
    if name == "short":
        return Schedule(batch_size, *3 * [min(SHORT_STEPS, SHORT_MAX_EPOCHS * per_epoch)])
    return Schedule(batch_size, 200 * per_epoch, 2000 * per_epoch, 2000 * per_epoch)
