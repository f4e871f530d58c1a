"""What follows from a state by the rules alone: counts, distances, and the harvests and demand to come."""

import numpy as np

from heurika.contests.farm.compiling import compilable, kernel
from heurika.contests.farm.rules import (
    ANIMAL,
    BASKET,
    CROP,
    CROPS,
    DAYS,
    DISTANCE,
    EGG,
    FERTILIZER,
    FIRST_YIELD,
    GOODS,
    GROWN,
    HOURS,
    INTERVAL,
    LOCKED,
    MILK,
    MOST_HELD,
    MOST_SHOPS,
    PRODUCTS,
    SHOP_BUYS_EVERY,
    SHOP_OPENS_EVERY,
    SOURCES,
    TILES,
    TO_ANIMAL,
    TO_SHED,
    WHEAT,
    WOOL,
    price,
)
from heurika.contests.farm.simulator.units import can_harvest, water_adds, yields_on
from heurika.contests.farm.state import Array, Record

LAST_DAY = DAYS - 1
POCKET = 4  # of wheat or fertilizer: what a unit carries beyond it counts as cargo
_MEAN_BASKET = BASKET.mean(axis=0)

OUTLOOK = np.dtype(
    [
        ("prices", "i8", (PRODUCTS,)),
        ("growing", "i8", (2, SOURCES)),  # by seat
        ("waiting", "i8", (SOURCES,)),  # seeds that can still ripen, and animals not yet placed
        ("carried", "i8", (GOODS,)),
        ("coming", "i8", (2, PRODUCTS)),  # by seat: units in the field now, or to grow there
        ("glut_ahead", "f8", (PRODUCTS,)),  # when a source bought now has given its last yield
        ("room", "i8"),  # tiles on which nothing grows, less what is waiting for one
        ("hungry", "i8"),  # animals that feed would keep or improve
        ("thirsty", "i8"),
        ("ripe", "i8"),
        ("barren", "i8"),  # crops that fertilizer would improve today
        ("cargo", "i8"),
        ("nearest", "i8", (TILES,)),  # the unit; of equals, the first
    ],
    align=True,
)


@compilable
def yield_ahead(product: int, born: int, day: int) -> int:
    """Units that a source has yet to gain in time for sale, with all care. One that is cut gives all at once."""
    age, last_age = day - born, min(GROWN[product], LAST_DAY - born)
    if last_age < FIRST_YIELD[product]:
        return 0
    if INTERVAL[product] == 0:
        return int(min(MOST_HELD[product], 2 + last_age - (GROWN[product] + 1) // 2))
    each = 2 if product < CROPS else 1 + INTERVAL[product]
    yields = (last_age - FIRST_YIELD[product]) // INTERVAL[product] + 1
    if age >= FIRST_YIELD[product]:
        return int(each * max(0, yields - (age - FIRST_YIELD[product]) // INTERVAL[product] - 1))
    return int(each * (yields - 1) + (each if product < CROPS else MOST_HELD[product]))


@compilable
def days_taken(product: int, day: int) -> int:
    """For how long a source that is bought today would hold its tile."""
    return int(max(1, min(GROWN[product], LAST_DAY - day)))


@compilable
def demand_ahead(game: Record, product: int, days: int) -> float:
    """What the town takes in so many days, if the shops yet to open are average ones."""
    today, shop_days = game.step // HOURS, 0
    for shop in range(game.open_shops, MOST_SHOPS):
        shop_days += max(0, today + days - SHOP_OPENS_EVERY * (shop + 1))
    visits = HOURS // SHOP_BUYS_EVERY
    return float(days + visits * (days * game.demand[product] + shop_days * _MEAN_BASKET[product]))


@compilable
def is_spent(tile: Record, day: int) -> bool:
    """Whether a crop will gain nothing after today."""
    if INTERVAL[tile.product] == 0 and tile.held == MOST_HELD[tile.product]:
        return can_harvest(tile, day)
    return bool(day - tile.born >= GROWN[tile.product] or day == LAST_DAY)


@compilable
def dies_tonight(tile: Record, day: int) -> bool:
    return bool(not tile.served and tile.missed > 0 and not is_spent(tile, day))


@compilable
def water_pays(tile: Record, day: int) -> bool:
    if tile.served:
        return False
    return water_adds(tile, day) > 0 or (
        day < LAST_DAY and tile.fertile_until >= day and yields_on(tile, day + 1)
    )


@compilable
def fertilizer_adds(tile: Record, day: int) -> int:
    """Units that a crop gains from fertilizer, if the gain begins today."""
    if tile.fertile_until >= day or day == LAST_DAY:
        return 0
    if INTERVAL[tile.product]:
        return yields_on(tile, day + 1) * (1 + yields_on(tile, day + 2) + yields_on(tile, day + 3))
    if tile.served or not water_adds(tile, day):
        return 0
    waterings = min(tile.born + GROWN[tile.product], LAST_DAY) - day + 1
    return int(max(0, min(waterings, 3, MOST_HELD[tile.product] - tile.held - waterings)))


@compilable
def cargo_of(unit: Record, outlook: Record) -> tuple[int, int]:
    """The number of products that a unit carries beyond its pocket, and their value."""
    count = value = 0
    for product in range(PRODUCTS):
        spare = max(0, unit.load[product] - (POCKET if product in (WHEAT, FERTILIZER) else 0))
        count, value = count + spare, value + spare * outlook.prices[product]
    return count, value


@compilable
def place_in_queue(farm: Record, index: int) -> int:
    """How many units are nearer to the shed, or as near and earlier."""
    own, ahead = TO_SHED[farm.crew[index].at], 0
    for other in range(farm.stock.units):
        ahead += TO_SHED[farm.crew[other].at] < own + (other < index)
    return ahead


@compilable
def survey(game: Record, seat: int, outlook: Record) -> None:
    farm, day = game.farms[seat], game.step // HOURS
    for product in range(PRODUCTS):
        outlook.prices[product] = price(product, game.glut[product])
    _survey_crew(farm, outlook)
    for owner in range(2):
        _survey_fields(game.farms[owner], day, outlook.growing[owner], outlook.coming[owner])
    _survey_market(game, farm.stock, day, outlook)
    _survey_needs(farm, day, outlook)


@kernel
def survey_all(games: Array, seat: int, outlooks: Array) -> None:
    for index in range(len(games)):
        survey(games[index], seat, outlooks[index])


@compilable
def _survey_crew(farm: Record, outlook: Record) -> None:
    outlook.cargo = 0
    for item in range(GOODS):
        outlook.carried[item] = 0
    for index in range(farm.stock.units):
        unit = farm.crew[index]
        outlook.cargo += cargo_of(unit, outlook)[0]
        for item in range(GOODS):
            outlook.carried[item] += unit.load[item]
        for place in range(TILES):
            if not index or DISTANCE[unit.at, place] < DISTANCE[farm.crew[outlook.nearest[place]].at, place]:
                outlook.nearest[place] = index


@compilable
def _survey_fields(farm: Record, day: int, growing: Array, coming: Array) -> None:
    for product in range(SOURCES):
        growing[product] = coming[product] = 0
    for place in range(TILES):
        tile = farm.tiles[place]
        if tile.kind >= CROP:
            product = tile.product + 0
            growing[product] += 1
            coming[product] += yield_ahead(product, tile.born + 0, day) + tile.held * (INTERVAL[product] > 0)
    coming[FERTILIZER] = (growing[EGG] + growing[MILK] + growing[WOOL]) * (LAST_DAY - day)


@compilable
def _survey_market(game: Record, stock: Record, day: int, outlook: Record) -> None:
    for product in range(PRODUCTS):
        coming = outlook.coming[0][product] + outlook.coming[1][product]
        outlook.glut_ahead[product] = (
            game.glut[product] + stock.shed[product] + outlook.carried[product] + coming
        )
    for product in range(SOURCES):
        animal, promise = product + TO_ANIMAL, yield_ahead(product, day, day)
        if product < CROPS:
            outlook.waiting[product] = stock.seeds[product] if promise else 0
        else:
            outlook.waiting[product] = stock.shed[animal] + outlook.carried[animal]
        demand = demand_ahead(game, product, days_taken(product, day))
        outlook.glut_ahead[product] += outlook.waiting[product] * promise - demand


@compilable
def _survey_needs(farm: Record, day: int, outlook: Record) -> None:
    outlook.room = outlook.hungry = outlook.thirsty = outlook.ripe = outlook.barren = 0
    for place in range(TILES):
        tile = farm.tiles[place]
        outlook.room += tile.kind < CROP and tile.kind != LOCKED
        outlook.hungry += tile.kind == ANIMAL and not tile.served and day < LAST_DAY
        outlook.ripe += can_harvest(tile, day) and (INTERVAL[tile.product] > 0 or is_spent(tile, day))
        if tile.kind == CROP:
            outlook.thirsty += dies_tonight(tile, day) or water_pays(tile, day)
            outlook.barren += (
                fertilizer_adds(tile, day) * outlook.prices[tile.product] > outlook.prices[FERTILIZER]
            )
    for product in range(SOURCES):
        outlook.room -= outlook.waiting[product]
