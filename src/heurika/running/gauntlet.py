"""A game's case under `run` and `tune`: the solver meets each opponent from every seat, and scores its win rate."""

from statistics import fmean

from heurika.running.bench import Bench
from heurika.running.job import Fixture, Job, Outcome
from heurika.running.matches import CUT_SHORT, play
from heurika.running.seatings import has_result, match_seed, points, seatings
from heurika.store.rows import Streams


def run_gauntlet(bench: Bench, job: Job) -> Outcome:
    """Its own forfeit fails the case. An opponent's is a win."""
    rivals, seats = job.setup.rivals, job.setup.problem.players[0]
    own: list[Outcome] = []
    shares, lines, scores = [], [], list[float]()
    for number, rival in enumerate(rivals, 1):
        for bots in seatings((0, *[number] * (seats - 1))):
            outcomes = play(bench, job, Fixture(bots, match_seed(job.case)))
            seat = bots.index(0)
            own.append(mine := outcomes.pop(seat))
            if mine.score is None:
                return mine._replace(message=f"against {rival.name}, {mine.message}")
            is_cut_short = CUT_SHORT in mine.columns
            met = [other.score for other in outcomes if has_result(mine.score, other.score, is_cut_short)]
            shares.append(fmean(points(mine.score, other) for other in met))
            scores += [] if is_cut_short else [mine.score]
            others = ", ".join(
                other.status if other.score is None else str(other.score) for other in outcomes
            )
            lines.append(f"against {rival.name}, in seat {seat}: {mine.score} to {others}\n")
    stderr = b"".join(outcome.streams.stderr for outcome in own if outcome.streams)
    return Outcome(
        "ok",
        fmean(shares),
        wall_s=max(outcome.wall_s for outcome in own),
        cpu_s=max(outcome.cpu_s for outcome in own),
        memory_mb=max(outcome.memory_mb for outcome in own),
        columns={"game_score": fmean(scores)} if scores else {},
        streams=Streams.pack("".join(lines).encode(), stderr) if job.keep_streams else None,
    )
