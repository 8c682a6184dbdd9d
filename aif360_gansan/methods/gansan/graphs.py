"""Replaying a training step as one CUDA graph, where launching its small kernels would take longer than they do."""

from collections.abc import Callable

import torch
from torch import Tensor


class Replayed:
    """Calls `step` on a CPU. On a GPU the first call also records it, and the others replay the record.

    So `step` must do the same work on inputs of the same shapes, change its state in place, draw no
    random numbers and read no value back from the device.
    """

    def __init__(self, step: Callable[..., Tensor]) -> None:
        self.step = step
        self.graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, *inputs: Tensor) -> Tensor:
        if not inputs[0].is_cuda:
            return self.step(*inputs)
        if self.graph is None:
            return self._run_and_record(inputs)
        for recorded, new in zip(self.inputs, inputs, strict=True):
            recorded.copy_(new)
        self.graph.replay()
        return self.output.clone()

    def _run_and_record(self, inputs: tuple[Tensor, ...]) -> Tensor:
        self.inputs = [each.clone() for each in inputs]
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        # The libraries set themselves up for a stream at first use, which cannot be recorded.
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            output = self.step(*self.inputs)
        torch.cuda.current_stream().wait_stream(stream)
        # The default mode would make the GPU calls of the program's other threads fail meanwhile.
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            self.output = self.step(*self.inputs)
        self.graph = graph
        return output
