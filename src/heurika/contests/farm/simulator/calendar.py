"""What time does: the town buys, crops wilt, and in the night things grow, die and sprout."""

from heurika.contests.farm.compiling import compilable
from heurika.contests.farm.rules import (
    BASKET,
    CROP,
    DOORS,
    EMPTY,
    GROWN,
    HOME,
    HOURS,
    MOST_HELD,
    MOST_SHOPS,
    PRODUCTS,
    SHOP_BUYS_EVERY,
    SHOP_OPENS_EVERY,
    SOURCES,
    TILES,
    WEED,
    WEED_CHANCE,
)
from heurika.contests.farm.simulator.twister import one_of_eight, seeded, uniform
from heurika.contests.farm.simulator.units import unload, yields_on
from heurika.contests.farm.state import Record


@compilable
def consume(game: Record) -> None:
    if game.step % SHOP_BUYS_EVERY == 0:
        for product in range(SOURCES):
            game.glut[product] -= game.demand[product] + (game.step % HOURS == 0)


@compilable
def wilt(farm: Record, step: int) -> None:
    """On even steps, a crop past its time loses a unit."""
    if not farm.is_wilting or step % 2:
        return
    farm.is_wilting = False
    for place in range(TILES):
        tile = farm.tiles[place]
        if tile.kind == CROP and 0 <= tile.wilts_at <= step:
            tile.held -= 1
            farm.is_wilting = True
            if tile.held <= 0:
                tile.kind = WEED


@compilable
def grow(tile: Record, day: int) -> None:
    """The night after `day`, for a plant or an animal."""
    is_crop = tile.kind == CROP
    tile.missed = 0 if tile.served else tile.missed + 1
    if tile.missed >= 2:
        tile.kind = WEED if is_crop else HOME[tile.product]
        return
    if yields_on(tile, day + 1):
        extra = int(tile.fertile_until >= day) if is_crop else tile.bonus
        tile.held = min(MOST_HELD[tile.product], tile.held + 1 + extra * tile.served)
        tile.bonus = 0
        if is_crop and day + 1 - tile.born == GROWN[tile.product]:
            tile.wilts_at = (day + 2) * HOURS
    tile.bonus += tile.cared and tile.served
    tile.served, tile.cared, tile.manure = False, False, not is_crop


@compilable
def pass_night(game: Record) -> None:
    day = game.step // HOURS
    twister = seeded(game.seed * 1_000_003 ^ day)
    for farm in game.farms:
        for place in range(TILES):
            tile = farm.tiles[place]
            if tile.kind >= CROP:
                grow(tile, day)
            elif tile.kind == EMPTY and uniform(twister) < WEED_CHANCE:
                tile.kind = WEED
        for index in range(farm.stock.units):
            unload(farm.stock, farm.crew[index])
        farm.stock.units, farm.crew[0].at, farm.is_wilting = 1, DOORS[0], True
    if (day + 1) % SHOP_OPENS_EVERY == 0 and game.open_shops < MOST_SHOPS:
        open_shop(game, one_of_eight(twister))


@compilable
def open_shop(game: Record, shop: int) -> None:
    game.shops[game.open_shops] = shop
    game.open_shops += 1
    for product in range(PRODUCTS):
        game.demand[product] += BASKET[shop, product]
