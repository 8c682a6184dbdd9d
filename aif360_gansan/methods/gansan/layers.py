"""A perceptron and its optimizer that touch no global state and are light enough for thousands of small steps."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.adamw import adamw

from ..network import Network

# Each needs as much memory as the weights do.
LOSSES_AT_ONCE = 32


class Perceptron(nn.Module):
    """Linear layers with a ReLU, leaky if asked, between them. Initialised as torch would, but from `rng`."""

    def __init__(self, widths: Sequence[int], rng: np.random.Generator, leak: float = 0.0) -> None:
        super().__init__()
        self.leak = leak
        self.layers: list[tuple[Tensor, Tensor]] = []
        for depth, (n_inputs, n_outputs) in enumerate(pairwise(widths)):
            weights, biases = (
                nn.Parameter(torch.tensor(rng.uniform(-1, 1, shape) / n_inputs**0.5, dtype=torch.float32))
                for shape in ((n_inputs, n_outputs), n_outputs)
            )
            self.register_parameter(f"weights{depth}", weights)
            self.register_parameter(f"biases{depth}", biases)
            self.layers.append((weights, biases))

    def forward(self, inputs: Tensor) -> Tensor:
        for depth, (weights, biases) in enumerate(self.layers):
            if depth:
                inputs = functional.leaky_relu(inputs, self.leak) if self.leak else inputs.relu()
            inputs = torch.addmm(biases, inputs, weights)
        return inputs

    def frozen(self) -> Network:
        return Network.from_layers((w.numpy(force=True), b.numpy(force=True)) for w, b in self.layers)


class Adam(nn.Module):
    """torch's fused AdamW as a function. Its optimizer classes take seconds to load, as they import the compiler."""

    def __init__(self, weights: Iterable[Tensor], betas: tuple[float, float] = (0.9, 0.999), decay: float = 0) -> None:
        super().__init__()
        self.weights, self.betas, self.decay = list(weights), betas, decay
        self.means = [torch.zeros_like(each) for each in self.weights]
        self.squares = [torch.zeros_like(each) for each in self.weights]
        self.counts = [each.new_zeros(()) for each in self.weights]
        for number, state in enumerate([*self.means, *self.squares, *self.counts]):
            self.register_buffer(f"state{number}", state)

    def descend(self, outputs: Tensor, rate: float, gradient: Tensor | None = None) -> None:
        """Step against a loss, or against the `gradient` of one in `outputs`."""
        # Given the gradient itself, autograd would import SymPy to check its shape.
        loss = outputs if gradient is None else (outputs * gradient).sum()
        self.step(torch.autograd.grad(loss, self.weights), rate)

    def descend_in_turn(self, outputs: Tensor, rate: float, gradients: Tensor) -> None:
        """A step for each of several losses, whose `gradients` in `outputs` lie along the first axis."""
        for some in gradients.split(LOSSES_AT_ONCE):
            stacks = torch.autograd.grad(outputs, self.weights, some, retain_graph=True, is_grads_batched=True)
            for of_one in zip(*(stack.contiguous() for stack in stacks), strict=True):
                self.step(of_one, rate)

    @torch.no_grad()
    def step(self, gradients: Sequence[Tensor], rate: float) -> None:
        contiguous = [gradient.contiguous() for gradient in gradients]
        adamw(
            self.weights, contiguous, self.means, self.squares, [], self.counts,
            fused=True, amsgrad=False, maximize=False, eps=1e-8,
            beta1=self.betas[0], beta2=self.betas[1], lr=rate, weight_decay=self.decay,
        )  # fmt: skip
