"""A case as an SVG picture: the true lengths, what the solver's paths revealed of them, and each path's quality.

A solver's own estimates are not in its answer. The picture shows those of `bayes`, had it walked the same paths.
"""

from collections.abc import Iterator, Sequence
from html import escape
from statistics import fmean
from textwrap import wrap

import numpy as np

from heurika.contests.shortest_paths.belief import Belief
from heurika.contests.shortest_paths.grid import EDGES, LONGEST, QUERIES, SHORTEST, SIDE, SPAN
from heurika.contests.shortest_paths.instance import Instance, read_input
from heurika.contests.shortest_paths.rules import Turn, score, turns
from heurika.errors import WrongAnswer
from heurika.running.channel import ReplayChannel

LEFT, TOP, CELL, GAP = 60, 110, 12, 40
MAP = SPAN * CELL
CHART_TOP, CHART_WIDTH, CHART_HEIGHT = TOP + MAP + 96, 3 * MAP + 2 * GAP, 180
WIDTH, HEIGHT = LEFT + CHART_WIDTH + 30, CHART_TOP + CHART_HEIGHT + 44
WINDOW = 50  # queries in the running mean

Ramp = Sequence[tuple[int, int, int]]
LENGTH_RAMP: Ramp = ((16, 42, 110), (30, 130, 160), (150, 205, 150), (250, 240, 190))
USE_RAMP: Ramp = ((238, 238, 238), (245, 170, 90), (140, 30, 20))
INK, ALARM, RULE = "#1f5fa8", "#b3261e", "#e2e2e2"


def draw(input: str, output: str) -> str:
    instance = read_input(input)
    played, failure = _replay(instance, output)
    uses = np.bincount([edge for turn in played for edge in turn.edges], minlength=EDGES)
    title = f"Wrong answer after {len(played)} queries" if failure else f"Score = {score(played):,}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="12" fill="#333">',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        _text(LEFT, 32, title, 'font-size="18"'),
        *(_text(LEFT, 52 + 15 * n, line, f'fill="{ALARM}"') for n, line in enumerate(wrap(failure, 170))),
        *_map(0, "True lengths", instance.lengths, SHORTEST, LONGEST, LENGTH_RAMP),
        *_map(1, "Estimated from this answer's paths", _estimate(played), SHORTEST, LONGEST, LENGTH_RAMP),
        *_map(2, "Times walked", uses.tolist(), 0, max(int(np.quantile(uses, 0.98)), 1), USE_RAMP),
        *_chart([turn.quality for turn in played]),
        "</svg>",
    ]
    return "\n".join(parts) + "\n"


def _replay(instance: Instance, output: str) -> tuple[list[Turn], str]:
    """The good turns, and what ended them early if anything did."""
    played: list[Turn] = []
    try:
        for turn in turns(instance, ReplayChannel(output)):
            played.append(turn)
    except WrongAnswer as error:
        return played, str(error)
    return played, ""


def _estimate(played: list[Turn]) -> list[float]:
    belief = Belief()
    for turn in played:
        belief.observe(np.array(turn.edges), turn.reported)
        if belief.is_stale(growth=1):
            belief.refit()
    belief.refit()
    return [float(length) for length in belief.filter.mean]


def _map(panel: int, title: str, values: Sequence[float], low: int, high: int, ramp: Ramp) -> Iterator[str]:
    left = LEFT + panel * (MAP + GAP)
    yield _text(left, TOP - 14, title, 'font-size="14"')
    yield '<g stroke-width="5">'
    # Dark edges go on top, so that the roads that matter are unbroken at crossings.
    for edge, value in sorted(
        enumerate(values), key=lambda pair: pair[1], reverse=sum(ramp[0]) < sum(ramp[-1])
    ):
        line, place = divmod(edge, SPAN)
        along, across = CELL * place, CELL * (line % SIDE)
        x, y, way = (along, across, "h") if line < SIDE else (across, along, "v")
        yield f'<path d="M{left + x} {TOP + y}{way}{CELL}" stroke="{_colour((value - low) / (high - low), ramp)}"/>'
    yield "</g>"
    for step in range(SPAN):
        colour = _colour(step / (SPAN - 1), ramp)
        yield f'<path d="M{left + CELL * step} {TOP + MAP + 18}h{CELL}" stroke="{colour}" stroke-width="8"/>'
    yield _text(left, TOP + MAP + 38, f"{low:,}")
    yield _text(
        left + MAP, TOP + MAP + 38, f"{high:,} or more" if low == 0 else f"{high:,}", 'text-anchor="end"'
    )


def _chart(qualities: list[float]) -> Iterator[str]:
    tenths = min(int(10 * min(qualities, default=0)), 9)
    bottom = CHART_TOP + CHART_HEIGHT

    def x(query: int) -> float:
        return round(LEFT + CHART_WIDTH * query / QUERIES, 1)

    def y(quality: float) -> float:
        return round(CHART_TOP + CHART_HEIGHT * (1 - quality) / (1 - tenths / 10), 1)

    title = f"Path quality: the shortest length over the path's, and the mean of the last {WINDOW} queries"
    yield _text(LEFT, CHART_TOP - 14, title, 'font-size="14"')
    for tenth in range(tenths, 11):
        yield f'<path d="M{LEFT} {y(tenth / 10)}h{CHART_WIDTH}" stroke="{RULE}"/>'
        yield _text(LEFT - 8, y(tenth / 10) + 4, f"{tenth / 10:.1f}", 'text-anchor="end"')
    for query in range(0, QUERIES + 1, 100):
        yield _text(x(query), bottom + 20, query or "query", 'text-anchor="middle"')
    dots = "".join(f"M{x(query)} {y(quality)}h0" for query, quality in enumerate(qualities, 1))
    yield f'<path d="{dots}" stroke="{INK}" stroke-opacity="0.35" stroke-width="3.5" stroke-linecap="round"/>'
    means = (fmean(qualities[max(query - WINDOW, 0) : query]) for query in range(1, len(qualities) + 1))
    points = " ".join(f"{x(query)},{y(mean)}" for query, mean in enumerate(means, 1))
    yield f'<polyline points="{points}" fill="none" stroke="{INK}" stroke-width="2"/>'
    if len(qualities) < QUERIES:
        yield f'<path d="M{x(len(qualities) + 1)} {CHART_TOP}V{bottom}" stroke="{ALARM}" stroke-width="2"/>'


def _colour(share: float, ramp: Ramp) -> str:
    stops = np.linspace(0, 1, len(ramp))
    return "#" + "".join(
        f"{round(np.interp(share, stops, channel)):02x}" for channel in zip(*ramp, strict=True)
    )


def _text(x: float, y: float, words: object, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(str(words))}</text>'
