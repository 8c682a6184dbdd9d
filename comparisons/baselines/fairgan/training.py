"""FairGAN's three phases. No step reads a value back from the device."""

import copy
from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...columns import Floats, Integers
from ..networks import Batches, adam, balancing_weights, descend, perceptron
from .players import CODE_WIDTH, JUDGE_WIDTHS, Generator, RealityJudge
from .schedules import Schedule

CHECKPOINTS = 20
MIN_INTERVAL = 75
RATE = 1e-3
AUTOENCODER_RATE = 3e-3
SMALL_JUDGE_RATE = 2e-2  # A judge of one number has few weights, and each has far to go.
CLASSIFIER_PARITY_WEIGHT = 20.0
AGREEMENT_WEIGHT = 1.0


class Training:
    """The generator against D1, which tells real rows from made-up ones, then also against judges of the group.

    Args:
        rows: The coded table, with the label last.
        noise: The source of batches and noise, on the device to train on.
        fairness_weight: Of D2, which infers the group from a whole made-up row.
        label_weight: Of a judge that infers it from the made-up label alone.
    """

    def __init__(
        self,
        rows: Floats,
        groups: Integers,
        weights: Floats,
        *,
        schedule: Schedule,
        noise: torch.Generator,
        fairness_weight: float,
        label_weight: float,
    ) -> None:
        self.schedule, self.noise, self.device = schedule, noise, noise.device
        self.fairness_weight, self.label_weight = fairness_weight, label_weight
        self.rows = torch.tensor(rows).float().to(self.device)
        self.groups = functional.one_hot(torch.tensor(groups)).float().to(self.device)
        self.balance = torch.tensor(balancing_weights(groups, weights)).float().to(self.device)
        self.batches = Batches(weights, schedule.batch_size, noise)
        self.width, self.n_groups = self.rows.shape[1], self.groups.shape[1]

        self.generator = Generator(self.width, self.n_groups).to(self.device)
        self.reality_judge = RealityJudge(self.width + self.n_groups).to(self.device)
        self.group_judge = perceptron(self.width, *JUDGE_WIDTHS, self.n_groups).to(self.device)
        self.label_judge = nn.Linear(1, self.n_groups).to(self.device)
        self.generator_optimizer = adam([self.generator], RATE)
        self.reality_optimizer = adam([self.reality_judge], RATE)
        self.group_optimizer = adam([self.group_judge], RATE)
        self.label_optimizer = adam([self.label_judge], SMALL_JUDGE_RATE)
        self._add_players()

    def checkpoints(self) -> Iterator[Generator]:
        """Train, giving copies of the generator, on the CPU, at even intervals of the last phase."""
        self._pretrain_decoder()
        for _ in range(self.schedule.realism):
            self._step(fair=False)
        interval = max(MIN_INTERVAL, self.schedule.fairness // CHECKPOINTS)
        for steps_left in reversed(range(self.schedule.fairness)):
            self._step(fair=True)
            if steps_left % interval == 0:
                yield copy.deepcopy(self.generator).cpu().eval()

    def _add_players(self) -> None:
        """For variants."""

    def _pretrain_decoder(self) -> None:
        encoder = nn.Sequential(nn.Linear(self.width, CODE_WIDTH), nn.Tanh()).to(self.device)
        optimizer = adam([encoder, self.generator.decoder], AUTOENCODER_RATE, momentum=0.9)
        for _ in range(self.schedule.autoencoder):
            real = self.rows[self.batches.draw()]
            descend(optimizer, functional.binary_cross_entropy_with_logits(self.generator.decoder(encoder(real)), real))

    def _step(self, *, fair: bool) -> None:
        batch = self.batches.draw()
        real, groups = self.rows[batch], self.groups[batch]
        fake = self.generator(groups, self.noise)
        missed = functional.softplus(-self.reality_judge(real, groups))
        fooled = functional.softplus(self.reality_judge(fake.detach(), groups))
        descend(self.reality_optimizer, (missed + fooled).mean())
        loss = functional.softplus(-self.reality_judge(fake, groups)).mean()
        descend(self.generator_optimizer, loss + self._unfairness(real, fake, groups) if fair else loss)

    def _unfairness(self, real: Tensor, fake: Tensor, groups: Tensor) -> Tensor:
        """Train the judges of the group, and give the generator's loss against them."""
        by_row = self._contest(self.group_judge, self.group_optimizer, fake, groups)
        by_label = self._contest(self.label_judge, self.label_optimizer, fake[:, -1:], groups)
        return self.fairness_weight * by_row + self.label_weight * by_label

    def _contest(self, judge: nn.Module, optimizer: torch.optim.Optimizer, evidence: Tensor, groups: Tensor) -> Tensor:
        """One step for a judge of the group, then the loss of whoever gave the evidence."""
        descend(optimizer, functional.cross_entropy(judge(evidence.detach()), groups, weight=self.balance))
        return -functional.cross_entropy(judge(evidence), groups, weight=self.balance)


class TrainingWithClassifier(Training):
    """Adds a classifier, kept fair by a judge of its predictions, with which the made-up labels must agree."""

    def _add_players(self) -> None:
        self.classifier = perceptron(self.width - 1, CODE_WIDTH, 1).to(self.device)
        self.prediction_judge = nn.Linear(1, self.n_groups).to(self.device)
        self.classifier_optimizer = adam([self.classifier], RATE)
        self.prediction_optimizer = adam([self.prediction_judge], SMALL_JUDGE_RATE)

    def _unfairness(self, real: Tensor, fake: Tensor, groups: Tensor) -> Tensor:
        both = torch.cat([real, fake.detach()])
        logits = self.classifier(both[:, :-1])
        on_real, on_fake = logits.chunk(2)
        disparity = self._contest(self.prediction_judge, self.prediction_optimizer, on_real.sigmoid(), groups)
        error = functional.binary_cross_entropy_with_logits(logits, both[:, -1:])
        descend(self.classifier_optimizer, error + CLASSIFIER_PARITY_WEIGHT * disparity)
        disagreement = functional.binary_cross_entropy_with_logits(on_fake.detach(), fake[:, -1:])
        return super()._unfairness(real, fake, groups) + AGREEMENT_WEIGHT * disagreement
