"""A match as frames of SVG: both farms, and the market's prices below."""

from collections.abc import Iterator, Sequence
from html import escape

from heurika.contests.farm.referee import turns
from heurika.contests.farm.rules import (
    ANIMAL,
    COOP,
    CROP,
    HOURS,
    ITEMS,
    LOCKED,
    PASTURE,
    PRODUCTS,
    SIDE,
    STEPS,
    WEED,
    X,
    Y,
    price,
)
from heurika.contests.farm.state import Record
from heurika.game import Match
from heurika.problem import Channel

EVERY = 6  # steps between frames
_GROUND = {LOCKED: "#c9ccd1", WEED: "#66733d", COOP: "#d8b98a", PASTURE: "#b5d69a", ANIMAL: "#b5d69a"}
_PRODUCE = ("#d9a920", "#ee7b22", "#c62828", "#f06292", "#2e8b57", "#fff6d6", "#ffffff", "#8d8fa3", "#7a5230")
_FARM_WIDTH = SIDE + 1


def frames(match: Match, players: Sequence[Channel], names: Sequence[str]) -> Iterator[str]:
    for now, games in enumerate(turns(match, players)):
        if now % EVERY == EVERY - 1 or now in (0, STEPS):
            yield draw(games[0], names)


def draw(game: Record, names: Sequence[str]) -> str:
    day, hour = divmod(int(game["step"]), HOURS)
    farms = (
        f'<g transform="translate({seat * _FARM_WIDTH} 0)">{_farm(farm, name)}</g>'
        for seat, (farm, name) in enumerate(zip(game["farms"], names, strict=True))
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-.5 -1.3 22 14.4" font-family="sans-serif" font-size=".42">'
        f'<path d="M-.5-1.3h22v15h-22z" fill="#fff"/>{"".join(farms)}{_market(game)}'
        f'<text y="12.7">Day {day}, hour {hour}. Squares: crops. Discs: animals. Dots: workers.</text>'
        "</svg>"
    )


def _farm(farm: Record, name: str) -> str:
    """Each colour is one path, which keeps a match's frames small."""
    paths: dict[str, str] = {"#efe3c8": f"M0 0h{SIDE}v{SIDE}H0z"}
    produce: dict[str, str] = {}
    for place, (kind, product, *_) in enumerate(farm["tiles"].tolist()):
        x, y = X[place], Y[place]
        if kind in _GROUND:
            paths[_GROUND[kind]] = paths.get(_GROUND[kind], "") + f"M{x} {y}h1v1h-1z"
        if kind >= CROP:
            shape = f"M{x}.2 {y}.2h.6v.6h-.6z" if kind == CROP else f"M{x}.5 {y}.1a.4.4 0 1 0 .01 0z"
            produce[_PRODUCE[product]] = produce.get(_PRODUCE[product], "") + shape
    crew = "".join(f"M{X[at]}.5 {Y[at]}.5h0" for at in farm["crew"]["at"][: farm["stock"]["units"]])
    return (
        "".join(f'<path fill="{colour}" d="{d}"/>' for colour, d in (*paths.items(), *produce.items()))
        + '<path fill="#5d4037" d="M4.75 4.75h.5v.5h-.5z"/>'
        + f'<path stroke="#111" stroke-width=".3" stroke-linecap="round" d="{crew}"/>'
        + f'<g font-size=".6"><text y="-.4">{escape(name[:20])}</text>'
        + f'<text x="{SIDE}" y="-.4" text-anchor="end">{farm["stock"]["money"]:,}</text></g>'
    )


def _market(game: Record) -> str:
    return "".join(
        f'<g transform="translate({2.37 * product:.2f} 11)"><text>{ITEMS[product].lower()}</text>'
        f'<path d="M0 .3h.4v.4H0z" fill="{_PRODUCE[product]}" stroke="#888" stroke-width=".03"/>'
        f'<text x=".6" y=".65">{price(product, game["glut"][product])}</text></g>'
        for product in range(PRODUCTS)
    )
