"""How fast the published scheduling network trains, beside a plain eager version of it.

    python benchmarks/distill_published.py [--steps 3] [--threads 1]

The plain version has the same weights in PyTorch's own layers: Conv1d, TransformerEncoderLayer and GRU.
Each takes AdamW steps on batches of 4 inputs with 2 answers each, in a process of its own, and its CPU time is
counted. Exits with 1 if a target is missed.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import torch
from torch import Tensor, nn

from heurika.contests.scheduling.neural import published
from heurika.contests.scheduling.neural.published import AlongDays, Published
from heurika.contests.scheduling.neural.state import Year
from heurika.contests.scheduling.rules import generate
from heurika.distill.layers import SetLayer
from heurika.distill.loss import imitation_loss
from heurika.distill.samples import replay
from heurika.learning.device import choose_device

SPEED_UP = 3
MEMORY_MB = 4096
BATCH = 4


class PlainAlongDays(nn.Module):
    def __init__(self, own: AlongDays) -> None:
        super().__init__()
        self.own = own

    def forward(self, x: Tensor) -> Tensor:
        wide = self.own.widen(self.own.norm(x)).permute(1, 2, 0)
        return x + self.own.narrow(nn.functional.gelu(self.own.depthwise(wide)).permute(2, 0, 1))


def plain_layer(own: AlongDays | SetLayer) -> nn.Module:
    if isinstance(own, AlongDays):
        return PlainAlongDays(own)
    layer = nn.TransformerEncoderLayer(
        own.merge.in_features, own.heads, dropout=0, batch_first=True, norm_first=True
    )
    attention, (layer.norm1, projection) = layer.self_attn, own.project
    attention.in_proj_weight, attention.in_proj_bias, attention.out_proj = *projection.parameters(), own.merge
    layer.norm2, layer.linear1, _, layer.linear2 = own.mix
    return layer


def example(seed: int) -> tuple[Year, list]:
    """The speed does not depend on which answers are taught."""
    start, replays = Year.start(generate(seed)), []
    for stride in (1, 3):
        state, actions = start, [day * stride % 26 for day in range(365)]
        for action in actions:
            state = state.advance(action)
        replays.append(replay(start, actions, state.score()))
    return start, replays


def measure(plain: bool, steps: int, threads: int) -> tuple[float, float, float]:
    """CPU seconds a sample, peak MB, and the first loss."""
    choose_device("cpu", threads)
    torch.manual_seed(0)
    network = Published()
    if plain:
        published.unroll = lambda gru, inputs: gru(inputs)[0]
        network.blocks = nn.Sequential(*map(plain_layer, network.blocks))
        network.decide[0] = plain_layer(network.decide[0])
    optimizer, batch = torch.optim.AdamW(network.parameters(), 3e-4), [example(seed) for seed in range(BATCH)]
    first = imitation_loss(network, *batch[0], [0.5, 0.5])
    first.backward()
    began = time.process_time()
    for _ in range(steps):
        optimizer.zero_grad()
        for start, replays in batch:
            (imitation_loss(network, start, replays, [0.5, 0.5]) / BATCH).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    return (time.process_time() - began) / steps / BATCH, megabytes, first.item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    print(f"{'version':10}{'s a sample':>12}{'peak MB':>10}{'first loss':>12}")
    found = {}
    for name in ("plain", "heurika"):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            found[name] = pool.submit(measure, name == "plain", arguments.steps, arguments.threads).result()
        print(f"{name:10}{found[name][0]:12.3f}{found[name][1]:10.0f}{found[name][2]:12.5f}")
    speed_up = found["plain"][0] / found["heurika"][0]
    print(f"{speed_up:.2f} times as fast")
    if (
        speed_up < SPEED_UP
        or found["heurika"][1] > MEMORY_MB
        or abs(found["plain"][2] - found["heurika"][2]) > 1e-4
    ):
        sys.exit("Missed a target.")


if __name__ == "__main__":
    main()
