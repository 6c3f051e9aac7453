"""Run a step of many small kernels as one CUDA graph, which costs one launch."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

_WARM_UP_CALLS = 3


def replayable(step: Callable[..., None], example: Sequence[Tensor]) -> Callable[..., None]:
    """On CUDA, a recording of `step`; elsewhere `step` itself.

    `step` must keep its state in tensors that it updates in place, and must always be given
    arguments shaped like `example`. Recording calls it a few times.
    """
    if not example[0].is_cuda:
        return step
    recorded = [argument.clone() for argument in example]
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(_WARM_UP_CALLS):
            step(*recorded)
    torch.cuda.current_stream().wait_stream(stream)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step(*recorded)

    def replay(*arguments: Tensor) -> None:
        for target, argument in zip(recorded, arguments, strict=True):
            target.copy_(argument)
        graph.replay()

    return replay
