"""The scripted player's parameters, as `heurika tune` found them. This module imports nothing heavy."""

from collections.abc import Mapping
from typing import Any

from heurika.problem import Param, Value

KNOBS = {
    # Where to walk, in steps: for a tile far from the shed, one with a unit on it, and one nearer to another.
    "outward": Param(0.196, -0.5, 0.7),
    "avoid_taken": Param(8.3, 0.0, 20.0),
    "avoid_nearer": Param(2.69, 0.0, 8.0),
    # The worth of each chore, in steps. `rescue` grows through the day for what would die.
    "rescue": Param(6.19, 0.0, 12.0),
    "settle": Param(8.35, 2.0, 16.0),
    "pen_near_shed": Param(1.48, 0.0, 3.0),
    "plant": Param(1.62, -3.0, 8.0),
    "fertilize": Param(6.65, -2.0, 10.0),
    "water": Param(2.81, -3.0, 8.0),
    "reap": Param(2.97, -2.0, 10.0),
    "pick": Param(3.41, -4.0, 7.0),
    "feed": Param(5.7, 0.0, 12.0),
    "care": Param(2.96, -3.0, 8.0),
    "collect": Param(-0.67, -4.0, 7.0),
    # Trips to the shed.
    "most_cargo": Param(46.6, 40.0, 100.0),
    "deliver_value": Param(0.0, 0.0, 3000.0),
    "deliver": Param(4.62, 0.0, 14.0),
    "fetch": Param(5.82, 0.0, 14.0),
    # Buying and selling.
    "reserve_per_animal": Param(53.4, 0.0, 100.0),
    "last_land_day": Param(20.8, 12.0, 28.0),
    "land_day_step": Param(3.14, 0.0, 8.0),
    "poor_price": Param(0.347, 0.0, 1.0),
    "least_rate": Param(0.26, 0.0, 50.0),
    "opening_days": Param(10.1, 3.0, 16.0),
    "animal_effort": Param(2.65, 1.0, 6.0),
    # Hiring.
    "last_hiring_hour": Param(2.58, 1.0, 16.0),
    "work_per_animal": Param(1.54, 1.0, 6.0),
    "work_per_harvest": Param(1.22, 0.5, 4.0),
    "work_per_planting": Param(4.9, 1.0, 6.0),
    "most_units": Param(12.7, 10.0, 17.0),
    "fewest_units": Param(2.05, 1.0, 6.0),
    "hours_per_work": Param(3.94, 1.0, 6.0),
    # By source: units added to the glut that it expects, and a bonus to its rate that fades over the opening.
    "caution_wheat": Param(44.3, -100.0, 200.0),
    "caution_carrot": Param(22.3, -100.0, 200.0),
    "caution_tomato": Param(69.3, -100.0, 200.0),
    "caution_strawberry": Param(-100.0, -250.0, 200.0),
    "caution_melon": Param(31.2, -100.0, 200.0),
    "caution_egg": Param(-51.8, -100.0, 200.0),
    "caution_milk": Param(29.1, -100.0, 200.0),
    "caution_wool": Param(32.2, -100.0, 200.0),
    "opening_wheat": Param(6.8, -100.0, 100.0),
    "opening_carrot": Param(-14.1, -100.0, 100.0),
    "opening_tomato": Param(-58.2, -100.0, 100.0),
    "opening_strawberry": Param(-100.0, -200.0, 100.0),
    "opening_melon": Param(136.0, -50.0, 250.0),
    "opening_egg": Param(14.7, -150.0, 150.0),
    "opening_milk": Param(11.7, -150.0, 150.0),
    "opening_wool": Param(150.0, -150.0, 300.0),
    # The units of wheat or fertilizer that one worker is reckoned to use, and the wheat to hold for each animal.
    "share": Param(4.14, 1.0, 5.0),
    "wheat_slack": Param(1.54, 1.0, 2.0),
}
_BY_SOURCE = ("caution", "opening")
_SOURCES = ("wheat", "carrot", "tomato", "strawberry", "melon", "egg", "milk", "wool")


def knob_values(params: Mapping[str, Value]) -> dict[str, Any]:
    """The defaults with `params` over them, and those that go by source gathered in lists."""
    values: dict[str, Any] = {name: float(params.get(name, knob.default)) for name, knob in KNOBS.items()}
    for name in _BY_SOURCE:
        values[name] = [values.pop(f"{name}_{source}") for source in _SOURCES]
    return values
