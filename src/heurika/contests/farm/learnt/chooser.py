"""A network as an agent's chooser."""

from collections.abc import Callable

import numpy as np

from heurika.contests.farm.agent import Chooser, executed
from heurika.contests.farm.learnt.features import FEATURES, TILE_FEATURES, observe
from heurika.contests.farm.orders import SLOTS, UNIT_CHOICES, UNIT_SLOTS, fill_masks
from heurika.contests.farm.rules import TILES
from heurika.contests.farm.state import Array, Record

Forward = Callable[[Array, Array, Array], tuple[Array, Array]]
"""From features, tiles and masks, each with a batch of one, to the intents and their logits."""


def network_inputs(game: Record, seat: int, outlook: Record) -> tuple[Array, Array, Array]:
    """An absent unit has no legal choice."""
    features, tiles = np.empty((1, FEATURES), np.int16), np.empty((1, TILES, TILE_FEATURES), np.uint8)
    masks = np.empty((1, SLOTS, UNIT_CHOICES), bool)
    observe(game, seat, outlook, features[0], tiles[0])
    fill_masks(game, seat, masks[0])
    masks[0, game.farms[seat].stock.units : UNIT_SLOTS] = False
    return features, tiles, masks


def network_chooser(forward: Forward, *, is_sequential: bool) -> Chooser:
    """Where the market's slots choose in sequence, one whose intent does not fit chooses again without it."""

    def choose(game: Record, seat: int, outlook: Record) -> Array:
        features, tiles, masks = network_inputs(game, seat, outlook)
        while True:
            intents = forward(features, tiles, masks)[0][0]
            if not is_sequential:
                return intents
            unfit = UNIT_SLOTS + np.flatnonzero((executed(game, seat, intents) != intents)[UNIT_SLOTS:])
            if not len(unfit):
                return intents
            masks[0, unfit[0], intents[unfit[0]]] = False

    return choose
