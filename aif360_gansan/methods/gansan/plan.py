"""The settings of one training run, with the recipe's defaults filled in."""

from dataclasses import dataclass
from typing import Literal

Recipe = Literal["fast", "paper"]

EPOCHS = {"fast": 10, "paper": 40}
ROWS_FOR_SECOND_STEP = 12_000
# The fast recipe anneals its steps, so only its last epochs are worth the cost of an attack.
JUDGED_FAST_EPOCHS = 3
PAPER_ALPHAS = tuple(round(0.2 + 0.4 * (2**i - 1) / 2 ** (i - 1), 12) for i in range(1, 11))


def default_discriminator_steps(recipe: Recipe, n_rows: int) -> int:
    """On a small table a second step goes to memorising rows, which the sanitizer then chases."""
    if recipe == "paper":
        return 50
    return 2 if n_rows >= ROWS_FOR_SECOND_STEP else 1


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    alpha: float
    epochs: int
    discriminator_steps: int
    blur: bool
    seed: int

    def judges(self, epoch: int) -> bool:
        return self.recipe == "paper" or epoch >= self.epochs - JUDGED_FAST_EPOCHS
