"""A student's network as the two functions that search.cpp calls."""

from functools import reduce

import torch
from torch import Tensor, nn

from heurika.contests.scheduling.neural.state import Year
from heurika.distill.network import Network, as_tensor
from heurika.errors import HeurikaError
from heurika.export.network.models import Model, trace


class Encoder(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """For each input of a batch, what the decoder reads day by day, and its first memory."""
        encoded = [self.network.encode(own) for own in features]
        return torch.stack(encoded), torch.cat([self.network.first_memory(own) for own in encoded])


class Decoder(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, today: Tensor, observations: Tensor, memory: Tensor, rank: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The ranks of each state's children, and the memory that they share."""
        logits, memory = self.network.step(today, observations, memory)
        return logits if self.network.ranks_by == "value" else rank[:, None] + logits.log_softmax(1), memory


@torch.no_grad()
def decoder_inputs(network: Network, start: Year, count: int) -> list[Tensor]:
    """Those of `count` different states, five weeks into the year."""
    day = 35
    encoded = network.encode(as_tensor(start.features()))
    if not torch.equal(network.focus(encoded, day), encoded[day]):
        raise HeurikaError(
            f"{type(network).__name__}.focus does not return encoded[depth], which is what the exported search "
            "reads. Let encode put the day on the first axis."
        )
    generator = torch.Generator().manual_seed(0)
    openings = torch.randint(len(start.decay), (count, day), generator=generator).tolist()
    memory = network.first_memory(encoded).repeat_interleave(count, 0)
    observations = as_tensor([reduce(Year.advance, actions, start).observe() for actions in openings])
    memory = network.step(encoded[day - 1], observations, memory)[1]
    return [encoded[day].contiguous(), observations, memory, -torch.rand(count, generator=generator)]


def trace_encoder(network: Network, start: Year) -> Model:
    return trace(Encoder(network), as_tensor(start.features())[None], name="encoder")


def trace_decoder(network: Network, start: Year) -> Model:
    return trace(Decoder(network), decoder_inputs(network, start, 8), [None, 0, 0, 0], name="decoder")
