"""What the scripted player hires, buys and sells."""

from heurika.contests.farm.compiling import compilable
from heurika.contests.farm.orders import ALL, UNIT_SLOTS, deal
from heurika.contests.farm.outlook import LAST_DAY, days_taken, yield_ahead
from heurika.contests.farm.rules import (
    BASE,
    BUY_LAND,
    BUY_PRODUCT,
    BUY_SEED,
    COST,
    CROPS,
    FERTILIZER,
    HIRE,
    HOURS,
    LAND_PRICE,
    MARKET_ORDERS,
    PASS,
    PRODUCTS,
    SELL,
    SHED_CAPACITY,
    SOURCES,
    WAGE,
    WHEAT,
    price,
)
from heurika.contests.farm.state import Array, Record


@compilable
def assign_market(game: Record, seat: int, outlook: Record, knobs: Record, choices: Array) -> None:
    """Feed comes first, then hands, sales and one investment. Hires fill the slots from the last."""
    stock, day = game.farms[seat].stock, game.step // HOURS
    for product in range(PRODUCTS):
        choices[UNIT_SLOTS + product] = _sale(game, stock, product, outlook, knobs)

    best = _best_source(day, outlook, knobs)
    spare = stock.money
    for product in range(CROPS, SOURCES):
        spare -= int(knobs.reserve_per_animal * (outlook.growing[seat][product] + outlook.waiting[product]))
    if best >= 0 and outlook.room > 0 and choices[UNIT_SLOTS + best] == PASS:
        affordable = min(outlook.room, int(spare / COST[best]))
        choices[UNIT_SLOTS + best] = deal(BUY_SEED, min(affordable, 2 if best < CROPS else 1))
    can_expand = stock.quadrants < len(LAND_PRICE) and spare >= LAND_PRICE[stock.quadrants]
    is_early = day <= knobs.last_land_day - knobs.land_day_step * stock.quadrants
    if can_expand and is_early and outlook.room <= 0:
        choices[UNIT_SLOTS + PRODUCTS] = deal(BUY_LAND, 1)

    wages = 0
    for rank in range(min(MARKET_ORDERS, _units_wanted(game.step, outlook, knobs) - stock.units)):
        wages += WAGE[stock.units + rank - 1]
        if wages <= stock.money:
            choices[UNIT_SLOTS + MARKET_ORDERS - 1 - rank] = deal(HIRE, 1)

    lacking = int(knobs.wheat_slack * outlook.hungry) - outlook.carried[WHEAT] - stock.shed[WHEAT]
    affordable = min(stock.money // (outlook.prices[WHEAT] + 3), SHED_CAPACITY - stock.stored)
    if min(lacking, affordable) > 0:
        choices[UNIT_SLOTS + WHEAT] = deal(BUY_PRODUCT, min(lacking, affordable))


@compilable
def _sale(game: Record, stock: Record, product: int, outlook: Record, knobs: Record) -> int:
    """Everything that is not needed today, unless the price is poor and there is room to wait."""
    needed = outlook.barren if product == FERTILIZER else 0
    if product == WHEAT:
        needed = int(knobs.wheat_slack * outlook.hungry)
    needed = max(0, needed - outlook.carried[product])
    if stock.shed[product] <= needed:
        return PASS
    can_wait = game.step // HOURS < LAST_DAY and stock.stored + outlook.cargo < knobs.most_cargo
    if can_wait and product < SOURCES and outlook.prices[product] < knobs.poor_price * BASE[product]:
        return PASS
    return deal(SELL, stock.shed[product] - needed if needed else ALL)


@compilable
def _best_source(day: int, outlook: Record, knobs: Record) -> int:
    """The product whose seed or animal earns most for each day on a tile, or -1 if none earns its keep."""
    best, best_rate = -1, knobs.least_rate
    youth = max(0.0, 1 - day / knobs.opening_days)  # while cash is short, a quick return counts for more
    for product in range(SOURCES):
        days = days_taken(product, day)
        expected = price(product, outlook.glut_ahead[product] + knobs.caution[product])
        rate = (yield_ahead(product, day, day) * expected - COST[product]) / days
        if product >= CROPS:
            manure = price(FERTILIZER, outlook.glut_ahead[FERTILIZER])
            rate = (rate + manure - outlook.prices[WHEAT]) / knobs.animal_effort
        rate += knobs.opening[product] * youth
        if rate > best_rate and yield_ahead(product, day, day):
            best, best_rate = product, rate
    return best


@compilable
def _units_wanted(step: int, outlook: Record, knobs: Record) -> int:
    if step % HOURS > knobs.last_hiring_hour:
        return 0
    work = knobs.work_per_animal * outlook.hungry + outlook.thirsty + knobs.work_per_harvest * outlook.ripe
    for product in range(SOURCES):
        work += knobs.work_per_planting * outlook.waiting[product]
    wanted = knobs.fewest_units + work * knobs.hours_per_work / (HOURS - step % HOURS)
    return int(min(knobs.most_units, wanted))
