"""The figures of the buzzer contest, on test pictures. Exits with 1 if a target is missed.

    python benchmarks/buzzer.py accuracy [--plot FILE.html]   each bot's accuracy, and our calibration
    python benchmarks/buzzer.py matches                       2,000 matches of the planner against each bot
    python benchmarks/buzzer.py tournaments                   the published bots' placings in 1,000 tournaments
    python benchmarks/buzzer.py speed                         a turn with nothing cached; 1,000 cached matches

The pictures are --images, by default $HEURIKA_DATA/cifar. Times are CPU seconds of one thread.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from heurika import Match, play_match, progress, run_arena
from heurika.analysis.intervals import Estimate, estimate_share
from heurika.arena.standings import Standings
from heurika.contests.buzzer.bots import Equilibrium, Fukuhei, Hayaoshi, KombuNet, ModelBot
from heurika.contests.buzzer.images import read_album
from heurika.contests.buzzer.pixels import OWNERS, PUBLISHED, SIZES, block_means
from heurika.contests.buzzer.planner import Planner
from heurika.contests.buzzer.rules import referee
from heurika.contests.buzzer.sight import load_sight
from heurika.learning.device import choose_device
from heurika.running.seatings import points

ACCURACIES = (0.15, 0.26, 0.38, 0.62, 0.81)
GAP, WIN_RATE, TURN_SECONDS, THOUSAND_SECONDS = 0.03, 0.75, 1.0, 10.0


def shown(share: Estimate) -> str:
    return f"{share.mean:.1%} ({share.low:.1%} to {share.high:.1%})"


def arena(bots: list[str], images: Path, **options: object) -> Standings:
    with tempfile.TemporaryDirectory() as folder:
        settings = {"images": str(images.absolute())}
        standings = run_arena(bots, contest="buzzer", settings=settings, folder=folder, jobs=1, **options)
    if any(bot.forfeits for bot in standings.bots):
        sys.exit("A bot forfeited.")
    return standings


def accuracy(options: argparse.Namespace) -> bool:
    from heurika.stopping import measure_reliability, plot_reliability

    images, labels = read_album(options.images, "test")
    probabilities = load_sight().predict(images)
    accuracies = (probabilities.argmax(axis=3) == labels[:, None, None]).mean(axis=0)
    print(f"{len(labels):,} pictures; published figures in brackets")
    for owner, row in zip(OWNERS, accuracies, strict=True):
        published = PUBLISHED.get(owner, [None] * len(SIZES))
        print(
            f"{owner:9}", *(f"{own:6.1%} ({was or '-':>4})" for own, was in zip(row, published, strict=True))
        )
    ours, names = probabilities[:, 0], [f"{size} px" for size in SIZES]
    stages = measure_reliability(ours, labels)
    pooled = measure_reliability(ours.reshape(-1, ours.shape[2]), labels.repeat(len(SIZES)))
    for name, stage in zip([*names, "all"], stages + pooled, strict=True):
        sure = stage.confident
        print(
            f"{name:6} error {stage.error:.3f}; {sure.accuracy.cases:,} above 0.4: "
            f"confidence {sure.confidence:.1%}, accuracy {shown(sure.accuracy)}, gap {sure.gap:+.3f}"
        )
    if options.plot:
        plot_reliability(ours, labels, names=names).write_html(options.plot)
    return all(accuracies[0] >= ACCURACIES) and all(abs(own.confident.gap) <= GAP for own in stages + pooled)


def matches(options: argparse.Namespace) -> bool:
    """Each of 1,000 seeds is played from both seats, in this process."""

    def share_won(rival: type[ModelBot], match: Match) -> float:
        first = play_match(referee, [Planner(), rival()], match).scores
        second = play_match(referee, [rival(), Planner()], match).scores
        return (points(*first) + points(*reversed(second))) / 2

    rates, dealt = {}, [Match(seed, settings={"images": str(options.images)}) for seed in range(1000)]
    for rival in (Fukuhei, KombuNet, Hayaoshi, Equilibrium):
        rates[rival] = estimate_share([share_won(rival, match) for match in dealt])
        print(f"planner against {rival.__name__:12} {shown(rates[rival])}", flush=True)
    return rates.pop(Equilibrium).low > 0.5 and all(rate.mean >= WIN_RATE for rate in rates.values())


def tournaments(options: argparse.Namespace) -> bool:
    for bot in arena([*PUBLISHED], options.images, format="knockout", seeds="0-999").bots:
        print(f"{bot.name:9}", *(f"place {place}: {bot.placings.get(place, 0):4}" for place in (1, 2, 3)))
    return True


def speed(options: argparse.Namespace) -> bool:
    def cpu_seconds() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    images, sight = read_album(options.images, "test").images, load_sight()
    sight.predict(images)
    turns = []
    for size in SIZES:
        for image in images[:5]:
            start = time.process_time()
            sight.models.predict(block_means(image[None], size))
            turns.append(time.process_time() - start)
    print(f"a turn with nothing cached: at most {max(turns):.3f} s, mean {np.mean(turns):.3f} s")
    start = time.process_time()
    for seed in range(1000):
        play_match(referee, [Planner(), Hayaoshi()], Match(seed, settings={"images": str(options.images)}))
    print(f"1,000 matches in this process, with its playbook: {time.process_time() - start:.1f} s")
    start, wall = cpu_seconds(), time.monotonic()
    standings = arena(["planner", "hayaoshi"], options.images, seeds="0-499")
    seconds = cpu_seconds() - start
    print(
        f"{len(standings.matches):,} matches in the arena, with the start of every process: "
        f"{seconds:.1f} s ({time.monotonic() - wall:.1f} s of wall time)"
    )
    return max(turns) < TURN_SECONDS and seconds < THOUSAND_SECONDS


if __name__ == "__main__":
    figures = {own.__name__: own for own in (accuracy, matches, tournaments, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("figure", choices=figures)
    parser.add_argument("--images", type=Path, default=Path(os.environ.get("HEURIKA_DATA", "."), "cifar"))
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    progress.enabled = True
    choose_device("cpu", threads=1)
    sys.exit(0 if figures[arguments.figure](arguments) else 1)
