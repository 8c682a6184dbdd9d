"""What the user asked for."""

import shlex
from dataclasses import dataclass

from .catalog import DATASETS, METHODS
from .errors import UsageError, require_choice

COMMAND = "aif360-gansan-compare"
LARGEST_SEED = 2**32 - 1  # scikit-learn and NumPy's global generator take no more


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that decides a comparison's figures, checked."""

    dataset: str
    sensitive: str
    methods: tuple[str, ...]
    folds: int
    seed: int
    rows: int | None

    def __post_init__(self) -> None:
        require_choice(self.dataset, DATASETS, "dataset")
        require_choice(self.sensitive, DATASETS[self.dataset], f"sensitive attribute of {self.dataset}")
        if not self.methods:
            raise UsageError(f"--methods names no method. Choose from {', '.join(METHODS)}.")
        for name in self.methods:
            require_choice(name, METHODS, "method")
        if self.folds < 2:
            raise UsageError(f"--folds should be at least 2, got {self.folds}.")
        if not 0 <= self.seed <= LARGEST_SEED:
            raise UsageError(f"--seed should be from 0 to {LARGEST_SEED}, got {self.seed}.")
        if self.rows is not None and self.rows < 1:
            raise UsageError(f"--rows should be positive, got {self.rows}.")

    def command(self, out: str) -> str:
        """The command line that repeats this comparison."""
        flags = {
            "--methods": ",".join(self.methods),
            "--sensitive": self.sensitive,
            "--folds": self.folds,
            "--seed": self.seed,
            "--rows": self.rows,
            "--out": out,
        }
        words = [word for flag, value in flags.items() if value is not None for word in (flag, str(value))]
        return shlex.join([COMMAND, self.dataset, *words])
