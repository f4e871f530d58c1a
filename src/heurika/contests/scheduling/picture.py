"""A schedule as an SVG picture: a row for each type, and beneath them the running satisfaction."""

from collections.abc import Iterator
from itertools import pairwise

from heurika.contests.scheduling.rules import (
    MAX_GAIN,
    TYPES,
    Instance,
    Schedule,
    read_input,
    read_schedule,
    satisfaction,
    score,
)

LEFT, TOP, PLOT_WIDTH, ROW = 110, 66, 1095, 20
CURVE_TOP, CURVE_HEIGHT = TOP + TYPES * ROW + 24, 110
WIDTH, HEIGHT = LEFT + PLOT_WIDTH + 25, CURVE_TOP + CURVE_HEIGHT + 36
GAIN, LOSS, RULE = "#1f5fa8", "#f2b27a", "#e2e2e2"


def draw(input: str, output: str) -> str:
    instance = read_input(input)
    schedule = read_schedule(output, len(instance.gains))
    totals = satisfaction(instance, schedule)
    legend = (
        "A dot is a holding, and its area is the gain. A wedge's height is the loss a day since the last."
    )
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="12" fill="#333">',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        f'<text x="{LEFT}" y="28" font-size="18">Score = {score(totals[-1]):,}</text>',
        _text(LEFT, 48, legend, "start"),
        *_day_axis(len(schedule)),
        *_rows(instance, schedule),
        *_curve(totals),
        "</svg>",
    ]
    return "\n".join(parts) + "\n"


def _x(day: int, days: int) -> float:
    return round(LEFT + PLOT_WIDTH * day / days, 1)


def _text(x: float, y: float, words: object, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'


def _day_axis(days: int) -> Iterator[str]:
    bottom = CURVE_TOP + CURVE_HEIGHT
    yield _text(LEFT - 16, bottom + 20, "day", "end")
    for day in range(0, days + 1, 30 if days > 120 else 5 if days > 20 else 1):
        yield f'<path d="M{_x(day, days)} {TOP}V{bottom}" stroke="{RULE}"/>'
        yield _text(_x(day, days), bottom + 20, day, "middle")


def _rows(instance: Instance, schedule: Schedule) -> Iterator[str]:
    """The types that decay fastest are at the top."""
    days = len(schedule)
    holdings = [[day for day, held in enumerate(schedule, 1) if held == kind] for kind in range(TYPES)]
    gaps = [list(pairwise([0, *held, days])) for held in holdings]
    worst = max(instance.decay[kind] * (end - start) for kind in range(TYPES) for start, end in gaps[kind])
    for row, kind in enumerate(sorted(range(TYPES), key=lambda kind: -instance.decay[kind])):
        base, decay = TOP + (row + 1) * ROW, instance.decay[kind]
        yield _text(LEFT - 10, base, f"type {kind + 1}, c = {decay}", "end")
        yield f'<path d="M{LEFT} {base}h{PLOT_WIDTH}" stroke="{RULE}"/>'
        for start, end in gaps[kind]:
            height = (ROW - 2) * decay * (end - start) / (worst or 1)
            yield f'<path d="M{_x(start, days)} {base}H{_x(end, days)}v{-height:.1f}z" fill="{LOSS}"/>'
        for day in holdings[kind]:
            gain = instance.gains[day - 1][kind]
            yield (
                f'<circle cx="{_x(day, days)}" cy="{base}" r="{max(4.5 * (gain / MAX_GAIN) ** 0.5, 1):.1f}" '
                f'fill="{GAIN}"><title>day {day}: type {kind + 1} gains {gain:,}</title></circle>'
            )


def _curve(totals: list[int]) -> Iterator[str]:
    low, high = min(0, *totals), max(1, *totals)
    points = " ".join(
        f"{_x(day, len(totals))},{CURVE_TOP + CURVE_HEIGHT * (high - total) / (high - low):.1f}"
        for day, total in enumerate([0, *totals])
    )
    yield f'<polyline points="{points}" fill="none" stroke="{GAIN}" stroke-width="1.5"/>'
    yield _text(LEFT - 10, CURVE_TOP + 4, f"{high:,}", "end")
    yield _text(LEFT - 10, CURVE_TOP + CURVE_HEIGHT / 2 + 4, "satisfaction", "end")
    yield _text(LEFT - 10, CURVE_TOP + CURVE_HEIGHT + 4, f"{low:,}", "end")
