"""A training run's state on disk, under a name that only the same data and settings give."""

import hashlib
import os
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...table.messages import warn
from ...table.table import Table
from .history import Epoch, Score
from .plan import Plan
from .trainer import Trainer

# Part of the name. Raise it when the networks or their training change, and old files are passed over.
VERSION = 2

Weights = dict[str, torch.Tensor]


class Checkpoint:
    def __init__(self, folder: Path, training: Table, validation: Table, plan: Plan) -> None:
        digest = hashlib.sha256(repr((VERSION, plan, training.columns, sorted(training.frozen))).encode())
        for table in (training, validation):
            for array in (table.values, table.groups, table.weights, table.outcome):
                digest.update(b"" if array is None else np.ascontiguousarray(array).data)
        self.path = folder / f"gansan-{digest.hexdigest()[:20]}.pt"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise ValueError(f"checkpoint_dir should be a folder that can be written to: {error}") from error

    def restore(self, trainer: Trainer) -> tuple[list[Epoch], Weights]:
        """Put `trainer` where it was, giving the finished epochs and the best one's weights."""
        if not self.path.exists():
            return [], {}
        try:
            state = torch.load(self.path, map_location=trainer.device, weights_only=True)
            epochs = [Epoch(**(epoch | {"score": Score(**epoch["score"])})) for epoch in state["epochs"]]
            parts, best = state["parts"], state["best"]
        except Exception as error:  # torch has no one error for a damaged file
            warn(f"The checkpoint {self.path} is damaged ({type(error).__name__}), so training starts again.")
            return [], {}
        trainer.parts.load_state_dict(parts)
        return epochs, best

    def save(self, trainer: Trainer, epochs: list[Epoch], best: Weights) -> None:
        state: dict[str, Any] = {"parts": trainer.parts.state_dict(), "best": best, "epochs": list(map(asdict, epochs))}
        with tempfile.TemporaryDirectory(dir=self.path.parent, prefix=".unfinished-") as folder:
            unfinished = Path(folder) / self.path.name
            with unfinished.open("wb") as file:
                torch.save(state, file)
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(self.path)
