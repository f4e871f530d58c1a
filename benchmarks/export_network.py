"""Exported networks beside AOTInductor, and the exported `neural` solver beside the one in PyTorch.

    python benchmarks/export_network.py speed [--networks mlp cnn decoder encoder] [--cache FOLDER]
    python benchmarks/export_network.py submission [--seeds 0-49] [--weights FILE] [--width 104] [--precision fp16]

`speed` calls every contender from C++, on one thread, in turns, and takes medians of processor time. AOTInductor
gets a package for each batch size in each of its modes, and the fastest counts; the export is one file for all sizes.
`decoder` and `encoder` are the halves of the published scheduling network. Building the packages takes minutes, so
give --cache to keep them.

`submission` runs the file that `heurika export scheduling --solver neural` writes, and the same search in PyTorch.

Exits with 1 if a target is missed.
"""

import argparse
import ctypes
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median, stdev

import torch
from torch import Tensor, nn
from torch.utils import cpp_extension

from heurika.contests.scheduling.neural.published import Published
from heurika.contests.scheduling.neural.solve import load_student
from heurika.contests.scheduling.neural.state import Year
from heurika.contests.scheduling.rules import generate, judge
from heurika.contests.scheduling.submission.halves import Decoder, Encoder, decoder_inputs
from heurika.contests.scheduling.submission.program import Submission, answer_of
from heurika.distill.network import as_tensor
from heurika.distill.search import beam_search
from heurika.export.isolation import compile_cpp
from heurika.export.network.models import trace
from heurika.export.network.translation import Translation, as_cpp, fitting
from heurika.export.presets import ATCODER, CODINGAME, Preset
from heurika.running.seeds import read_seeds

SPEED_UPS = {1: 2.0, 104: 1.5}  # over AOTInductor, by batch size
CODINGAME_SLOWDOWN = 1.5
ROUNDS, ROUND_SECONDS = 21, 0.02
LOSS, SECONDS, COMPILE_SECONDS = 1000, 2.0, 20.0
MODES = {"plain": {}, "frozen": {"freezing": True}, "tuned": {"freezing": True, "max_autotune": True}}
HARNESS = Path(__file__).with_suffix(".cpp")

Example = tuple[nn.Module, list[Tensor], list[int | None]]
Repeat = Callable[[int], object]


def mlp(batch: int) -> Example:
    layers = [nn.Linear(128, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, 32)]
    return nn.Sequential(*layers), [torch.randn(batch, 128)], [0]


def cnn(batch: int) -> Example:
    trunk = [layer for planes in (8, 32, 32) for layer in (nn.Conv2d(planes, 32, 3, padding=1), nn.ReLU())]
    head = [nn.Conv2d(32, 4, 1), nn.ReLU(), nn.Flatten(), nn.Linear(400, 100)]
    return nn.Sequential(*trunk, *head), [torch.randn(batch, 8, 10, 10)], [0]


def decoder(batch: int) -> Example:
    network = Published()
    return Decoder(network), decoder_inputs(network, Year.start(generate(100)), batch), [None, 0, 0, 0]


def encoder(batch: int) -> Example:
    return Encoder(Published()), [as_tensor(Year.start(generate(100)).features())[None]], [0]


NETWORKS = {make.__name__: make for make in (mlp, cnn, decoder, encoder)}


def shared_library(path: Path, *flags: str) -> ctypes.CDLL:
    if not path.exists():
        subprocess.run(["g++", "-shared", "-fPIC", str(HARNESS), *flags, "-o", str(path)], check=True)
    return ctypes.CDLL(str(path))


def inductor(name: str, batch: int, example: Example, cache: Path, mode: str) -> Repeat:
    module, inputs, _ = example
    package = cache / f"{name}-{batch}-{mode}.pt2"
    if not package.exists():
        exported = torch.export.export(module.eval(), tuple(inputs))
        torch._inductor.aoti_compile_and_package(
            exported, package_path=str(package), inductor_configs={**MODES[mode]}
        )
    folders = [
        *(f"-I{own}" for own in cpp_extension.include_paths()),
        f"-L{cpp_extension.library_paths()[0]}",
    ]
    library = shared_library(cache / "inductor.so", "-std=c++20", "-O2", *folders, "-ltorch_cpu", "-lc10")
    library.open_package.restype = ctypes.c_void_p
    tensors = (ctypes.c_void_p * len(inputs))(*(tensor._cdata for tensor in inputs))
    opened = ctypes.c_void_p(library.open_package(bytes(package), len(inputs), tensors))
    return lambda calls: library.repeat(calls, opened)


def exported(network: Translation, preset: Preset, folder: Path) -> ctypes.CDLL:
    header = folder / f"{network.name}-{preset.name}.hpp"
    header.write_text(as_cpp([network], "fp32", preset))
    flags = [*preset.cpp_flags, "-fvisibility=hidden", "-include", str(header), f"-DNETWORK={network.name}"]
    return shared_library(header.with_suffix(".so"), *flags)


def bound(library: ctypes.CDLL, batch: int, example: Example) -> Repeat:
    """Checks the outputs before they are timed."""
    module, inputs, _ = example
    wanted = torch.utils._pytree.tree_leaves(module(*inputs))
    outputs = [torch.empty(own.shape) for own in wanted]
    ports = [*inputs, *outputs]

    def repeat(calls: int) -> None:
        library.repeat(calls, batch, (ctypes.c_void_p * len(ports))(*(port.data_ptr() for port in ports)))

    repeat(1)
    torch.testing.assert_close(outputs, wanted, atol=1e-3, rtol=1e-3)
    return repeat


def seconds_a_call(contenders: list[Repeat]) -> list[float]:
    def timed(repeat: Repeat, calls: int) -> float:
        start = time.process_time()
        repeat(calls)
        return (time.process_time() - start) / calls

    calls = [max(1, int(ROUND_SECONDS / min(timed(own, 3), timed(own, 3)))) for own in contenders]
    rounds = [list(map(timed, contenders, calls)) for _ in range(ROUNDS)]
    return [median(own) for own in zip(*rounds, strict=True)]


@torch.no_grad()
def speed(arguments: argparse.Namespace, folder: Path) -> list[str]:
    cache = (arguments.cache or folder).resolve()
    cache.mkdir(parents=True, exist_ok=True)
    times = "".join(f"{f'{own} µs':>11}" for own in (*arguments.modes, "export"))
    print(f"{'network':9}{'batch':>6}{times}{'speed-up':>10}{'CodinGame / export':>20}")
    missed = []
    for name in arguments.networks:
        libraries: list[ctypes.CDLL] = []
        for batch, target in SPEED_UPS.items():
            if name == "encoder" and batch > 1:
                continue  # it runs once a case
            torch.manual_seed(0)
            example = NETWORKS[name](batch)
            if not libraries:
                network = Translation.of(trace(*example, name=name))
                libraries = [exported(network, preset, folder) for preset in (ATCODER, CODINGAME)]
            theirs = [inductor(name, batch, example, cache, mode) for mode in arguments.modes]
            *modes, ours, plain = seconds_a_call(
                [*theirs, *(bound(own, batch, example) for own in libraries)]
            )
            aoti, times = min(modes), "".join(f"{own * 1e6:11,.1f}" for own in (*modes, ours))
            print(f"{name:9}{batch:6}{times}{aoti / ours:10.2f}{plain / ours:20.2f}", flush=True)
            if aoti / ours < target or plain / ours > CODINGAME_SLOWDOWN:
                missed.append(f"{name} at batch {batch}")
    return missed


def submission(arguments: argparse.Namespace, folder: Path) -> list[str]:
    network = load_student(arguments.weights).network
    made = Submission.of(network, arguments.width, ATCODER)
    precision, text = fitting(made.text, ATCODER, arguments.precision)
    (folder / "main.cpp").write_text(text)
    program, compile_s = compile_cpp(folder / "main.cpp", ATCODER)
    answers, scores, losses = [], [], []
    for input in map(generate, read_seeds(arguments.seeds)):
        answers.append(answer_of(program, input))
        scores.append(judge(input, answers[-1].text))
        losses.append(beam_search(network, Year.start(input), arguments.width, "max").score - scores[-1])
    narrowest, slowest = min(own.narrowest for own in answers), max(own.seconds for own in answers)
    print(
        f"{type(network).__name__}, {precision}: {ATCODER.size_of(text):,} bytes, compiled in {compile_s:.1f} s"
    )
    print(f"{len(scores)} cases: mean score {fmean(scores):,.0f}, width {narrowest}, at most {slowest:.2f} s")
    error = stdev(losses) / len(losses) ** 0.5
    print(f"loss to PyTorch {fmean(losses):,.0f} ± {error:,.0f} a case; the same score on {losses.count(0)}")
    met = {
        "width": narrowest >= arguments.width,
        "time": slowest <= SECONDS,
        "loss": fmean(losses) < LOSS,
        "compilation": compile_s <= COMPILE_SECONDS,
    }
    return [target for target, is_met in met.items() if not is_met]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["speed", "submission"])
    parser.add_argument("--networks", nargs="+", choices=list(NETWORKS), default=list(NETWORKS))
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--modes", nargs="+", choices=list(MODES), default=list(MODES), help="of AOTInductor")
    parser.add_argument("--seeds", default="0-49")
    parser.add_argument("--weights", default="")
    parser.add_argument("--width", type=int, default=104)
    parser.add_argument("--precision")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        missed = (speed if arguments.part == "speed" else submission)(arguments, Path(folder))
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    if missed:
        sys.exit(f"Missed a target: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
