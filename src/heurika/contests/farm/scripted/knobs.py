"""The scripted player's parameters. This module imports nothing heavy."""

from collections.abc import Mapping
from typing import Any

from heurika.problem import Param, Value

KNOBS = {
    "keep_to_sector": Param(8.0, 0.0, 30.0),
    "avoid_taken": Param(8.0, 0.0, 20.0),
    "avoid_nearer": Param(2.0, 0.0, 8.0),
    "rescue": Param(4.0, 0.0, 12.0),
    "settle": Param(8.0, 2.0, 16.0),
    "pen_near_shed": Param(1.0, 0.0, 3.0),
    "plant": Param(2.0, -3.0, 8.0),
    "fertilize": Param(4.0, -2.0, 10.0),
    "water": Param(2.0, -3.0, 8.0),
    "reap": Param(3.0, -2.0, 10.0),
    "pick": Param(1.0, -4.0, 7.0),
    "feed": Param(5.0, 0.0, 12.0),
    "care": Param(2.0, -3.0, 8.0),
    "collect": Param(1.0, -4.0, 7.0),
    "most_cargo": Param(70.0, 40.0, 100.0),
    "least_delivery": Param(8.0, 3.0, 20.0),
    "deliver_value": Param(500.0, 0.0, 3000.0),
    "deliver": Param(5.0, 0.0, 14.0),
    "wheat_each": Param(3.0, 1.0, 5.0),
    "fertilizer_each": Param(3.0, 1.0, 6.0),
    "fetch": Param(5.0, 0.0, 14.0),
    "reserve": Param(50.0, 0.0, 400.0),
    "reserve_per_animal": Param(20.0, 0.0, 80.0),
    "last_land_day": Param(24.0, 12.0, 32.0),
    "land_day_step": Param(2.0, 0.0, 8.0),
    "poor_price": Param(0.4, 0.0, 1.0),
    "least_rate": Param(10.0, 0.0, 50.0),
    "opening_days": Param(10.0, 3.0, 16.0),
    "interest": Param(2.0, 0.0, 8.0),
    "animal_effort": Param(2.0, 1.0, 5.0),
    "last_hiring_hour": Param(8.0, 2.0, 16.0),
    "work_per_animal": Param(3.0, 1.0, 6.0),
    "work_per_harvest": Param(1.5, 0.5, 4.0),
    "work_per_planting": Param(3.0, 1.0, 6.0),
    "most_units": Param(13.0, 10.0, 17.0),
    "fewest_units": Param(2.0, 1.0, 6.0),
    "hours_per_work": Param(2.2, 1.0, 4.0),
    "caution_wheat": Param(30.0, -100.0, 200.0),
    "caution_carrot": Param(30.0, -100.0, 200.0),
    "caution_tomato": Param(30.0, -100.0, 200.0),
    "caution_strawberry": Param(30.0, -100.0, 200.0),
    "caution_melon": Param(30.0, -100.0, 200.0),
    "caution_egg": Param(30.0, -100.0, 200.0),
    "caution_milk": Param(30.0, -100.0, 200.0),
    "caution_wool": Param(30.0, -100.0, 200.0),
    "opening_wheat": Param(0.0, -100.0, 100.0),
    "opening_carrot": Param(0.0, -100.0, 100.0),
    "opening_tomato": Param(0.0, -100.0, 100.0),
    "opening_strawberry": Param(0.0, -100.0, 100.0),
    "opening_melon": Param(0.0, -100.0, 100.0),
    "opening_egg": Param(0.0, -100.0, 100.0),
    "opening_milk": Param(0.0, -100.0, 100.0),
    "opening_wool": Param(0.0, -100.0, 100.0),
}
_BY_SOURCE = ("caution", "opening")
_SOURCES = ("wheat", "carrot", "tomato", "strawberry", "melon", "egg", "milk", "wool")


def knob_values(params: Mapping[str, Value]) -> dict[str, Any]:
    """The defaults with `params` over them, and those that go by source gathered in lists."""
    values: dict[str, Any] = {name: float(params.get(name, knob.default)) for name, knob in KNOBS.items()}
    for name in _BY_SOURCE:
        values[name] = [values.pop(f"{name}_{source}") for source in _SOURCES]
    return values
