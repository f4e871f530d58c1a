"""Solvers for `matching`. Each gets scores as [env, slot, choice], -inf where masked, and returns [env, slot]."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numba import njit
from scipy.optimize import linear_sum_assignment

from heurika.errors import HeurikaError
from heurika.policies.ledger import SLACK, Ledger
from heurika.policies.references import require_call, resolve
from heurika.policies.spec import NONE, Bools, Floats, Ints
from heurika.policies.turn import Turn

Solver = Callable[[Floats, Turn], Ints]

MOST_MONEY = 100_000  # that the knapsack's table covers
_FORBIDDEN = -1e12


@cache
def solver_named(name: str) -> Solver:
    own = {"auto": auto, "assignment": assignment, "knapsack": knapsack, "greedy": greedy}
    solver = own.get(name) or resolve(name, "solver")
    require_call(solver, "A solver takes (scores, turn).", None, None)
    return solver


def auto(scores: Floats, turn: Turn) -> Ints:
    """An exact solver where the shadow is a single limit that has one."""
    for exact in (_assignment, _knapsack):
        if (choices := exact(scores, turn)) is not None:
            return choices
    return greedy(scores, turn)


def greedy(scores: Floats, turn: Turn) -> Ints:
    """The best score first. A shadow of the user's own may depend on the order, so there it goes slot by slot."""
    if isinstance(turn.shadow, Ledger):
        return turn.shadow.best_first(scores, turn.active)
    choices: Ints = scores.argmax(2)
    for slot in range(scores.shape[1]) if turn.shadow else ():
        choices[:, slot] = np.where(turn.legal(slot), scores[:, slot], -np.inf).argmax(1)
        turn.apply(slot, choices[:, slot])
    return choices


def assignment(scores: Floats, turn: Turn) -> Ints:
    if (choices := _assignment(scores, turn)) is None:
        raise HeurikaError(
            "The assignment solver needs shadow() to return one exclusive(), or one capacity() with loads of 1. "
            "Try --solver greedy."
        )
    return choices


def knapsack(scores: Floats, turn: Turn) -> Ints:
    if (choices := _knapsack(scores, turn)) is None:
        raise HeurikaError(
            "The knapsack solver needs shadow() to return one budget(), with whole prices, none negative, and at "
            f"most {MOST_MONEY:,} to spend. Try --solver greedy."
        )
    return choices


def _only_limit(turn: Turn) -> tuple[Ints, Floats, Floats] | None:
    """Pools and costs as [env, slot, choice], in which what is free has neither, and stocks as [env, pool]."""
    ledger = turn.shadow
    if not isinstance(ledger, Ledger) or len(ledger.pools) > 1:
        return None
    pools, costs = ledger.pools[0], ledger.costs[0]
    pays = (pools != NONE) & (costs != 0) & turn.active[..., None] & turn.masks
    return np.where(pays, pools, NONE), np.where(pays, costs, 0), ledger.state.stocks[:, 0].clip(0) + SLACK


def _assignment(scores: Floats, turn: Turn) -> Ints | None:
    """A target has a seat for each slot that it can hold, and each slot has a seat of its own for what is free."""
    if (limit := _only_limit(turn)) is None or (limit[1] != (limit[0] != NONE)).any():
        return None
    pools, _, stocks = limit
    slots, targets = scores.shape[1], np.arange(stocks.shape[1])
    gains, ways = _best_ways(scores, pools, len(targets))
    own_seats = np.where(np.eye(slots, dtype=bool), gains[..., NONE:], _FORBIDDEN)
    choices = np.empty(turn.active.shape, np.int64)
    for env, room in enumerate(np.minimum(stocks, slots).astype(np.int64)):
        seats = targets.repeat(room)
        rows, taken = linear_sum_assignment(np.hstack([gains[env][:, seats], own_seats[env]]), maximize=True)
        choices[env] = ways[env, rows, np.append(seats, NONE)[np.minimum(taken, len(seats))]]
    return choices


@njit(cache=True)
def _best_ways(scores: Floats, pools: Ints, targets: int) -> tuple[Floats, Ints]:
    """[env, slot, target]: the best score that takes the target, and its choice. The last target is none."""
    gains = np.full((*scores.shape[:2], targets + 1), _FORBIDDEN)
    ways = np.full(gains.shape, NONE)
    for env, slot, choice in np.ndindex(scores.shape):
        pool = pools[env, slot, choice]
        if scores[env, slot, choice] > gains[env, slot, pool]:
            gains[env, slot, pool], ways[env, slot, pool] = scores[env, slot, choice], choice
    return gains, ways


def _knapsack(scores: Floats, turn: Turn) -> Ints | None:
    if (limit := _only_limit(turn)) is None:
        return None
    _, costs, stocks = limit
    if stocks.shape[1] > 1 or (costs < 0).any() or (costs != costs.round()).any():
        return None
    money = np.minimum(stocks[:, 0], costs.max(2).sum(1)).astype(np.int64)
    if money.max() > MOST_MONEY:
        return None
    prices = np.minimum(costs, MOST_MONEY + 1).astype(np.int64)
    return _pack(scores, turn.masks, prices, money)  # type: ignore[no-any-return]


@njit(cache=True)
def _pack(scores: Floats, masks: Bools, prices: Ints, money: Ints) -> Ints:
    """The multiple-choice knapsack: `best[slot, left]` is the most that this slot and the later ones can score."""
    count, slots, width = scores.shape
    choices = np.full((count, slots), NONE)
    for env in range(count):
        best = np.full((slots + 1, money[env] + 1), 0.0)
        ways = np.full(best.shape, NONE)
        for slot in range(slots - 1, -1, -1):
            for left in range(money[env] + 1):
                best[slot, left] = -np.inf
                for choice in range(width):
                    if masks[env, slot, choice] and prices[env, slot, choice] <= left:
                        total = scores[env, slot, choice] + best[slot + 1, left - prices[env, slot, choice]]
                        if total > best[slot, left]:
                            best[slot, left], ways[slot, left] = total, choice
        left = money[env]
        for slot in range(slots if ways[0, left] != NONE else 0):
            choices[env, slot] = ways[slot, left]
            left -= prices[env, slot, ways[slot, left]]
    return choices
