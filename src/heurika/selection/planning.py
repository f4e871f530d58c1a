"""Shares a case's time among the solvers, given how like it each known case is.

Times and budgets are shares of the time that is left. A solver that took `t` on a known case is given odds of
`(b / t)²` to solve a case like it within `b`, and the odds of a schedule's solvers add up. So a budget is worth
more the further it clears the times seen, and no budget is fitted to one lucky run.

Everything is done for many cases at once. `weights` is [case, known] and `times` is [known, solver], with
infinity where the solver failed.
"""

from typing import NamedTuple

import numpy as np

from heurika.selection.terms import PENALTY, Floats, Ints

_MOST_SOLVERS = 6
_QUICK_TRIES = 2

_ROUNDS = 30
_HEAD_START = 10  # a solver that solves a tenth more starts with e times the budget
_LEAST_BUDGET = 2e-3
_INSTANT = 1e-7
_TINY = np.float32(1e-30)
_QUICK_BUDGETS = np.float32(0.5) ** np.arange(3, 17, dtype=np.float32)


class Plan(NamedTuple):
    """Slices in running order. One with no budget is not run."""

    solvers: Ints  # [case, slice]
    budgets: Floats  # [case, slice] they sum to 1


def plan(weights: Floats, times: Floats) -> Plan:
    """First the chance of a solution, as a failure costs ten cutoffs; then the time until it comes."""
    times = np.maximum(times, np.float32(_INSTANT))
    budgets, price = _share_out(weights, times)
    solvers = np.argsort(-budgets, axis=1, kind="stable")[:, :_MOST_SOLVERS]
    budgets = np.take_along_axis(budgets, solvers, axis=1)
    budgets[:, 1:][budgets[:, 1:] < _LEAST_BUDGET] = 0
    planned, waits = _ordered(Plan(solvers, budgets / budgets.sum(axis=1, keepdims=True)), weights, times)
    return _with_quick_tries(planned, waits, price, weights, times)


def _share_out(weights: Floats, times: Floats) -> tuple[Floats, Floats]:
    """The budgets [case, solver] with the least chance of failure, and what a unit of time is worth there.

    Each round moves time towards the solvers where it lowers that chance most, until all are level.
    """
    speeds = 1 / times**2
    reach = weights @ np.isfinite(times).astype(np.float32)
    budgets = np.exp(_HEAD_START * (reach - reach.max(axis=1, keepdims=True)))
    for _ in range(_ROUNDS):
        budgets = np.maximum(budgets / budgets.sum(axis=1, keepdims=True), np.float32(_LEAST_BUDGET / 20))
        slopes = 2 * budgets * ((weights / (1 + budgets**2 @ speeds.T) ** 2) @ speeds) + _TINY
        level = (slopes * budgets).sum(axis=1, keepdims=True)
        budgets *= np.sqrt(slopes / level)
    return budgets / budgets.sum(axis=1, keepdims=True), (PENALTY - 1) * level


def _ordered(slices: Plan, weights: Floats, times: Floats) -> tuple[Plan, Floats]:
    """Next comes the slice that solves most for the time that it uses. Also gives [case, known] the time used."""
    cases, order = np.arange(len(weights)), []
    needed, budgets = times.T[slices.solvers], slices.budgets[..., None]
    solves, used = (needed <= budgets).astype(np.float32), np.minimum(needed, budgets)
    is_open, waits, is_placed = (
        np.ones_like(weights),
        np.zeros_like(weights),
        np.zeros(budgets.shape[:2], bool),
    )
    for _ in range(budgets.shape[1]):
        left = (weights * is_open)[..., None]
        rates = ((solves @ left) / (used @ left + _TINY))[..., 0]
        best = np.where(is_placed, -1, rates).argmax(axis=1)
        order.append(best)
        is_placed[cases, best] = True
        waits += is_open * used[cases, best]
        is_open *= 1 - solves[cases, best]
    placed = cases[:, None], np.transpose(order)
    return Plan(slices.solvers[placed], slices.budgets[placed]), waits


def _with_quick_tries(slices: Plan, waits: Floats, price: Floats, weights: Floats, times: Floats) -> Plan:
    """Puts short slices in front, where the waiting that they spare outweighs the time that they take."""
    cases, (solvers, budgets) = np.arange(len(weights)), slices
    chances = 1 / (1 + (times[..., None] / _QUICK_BUDGETS) ** 2)  # [known, solver, budget]
    used = chances * np.minimum(times[..., None], _QUICK_BUDGETS) + (1 - chances) * _QUICK_BUDGETS
    chances, used = chances.reshape(len(times), -1), used.reshape(len(times), -1)
    costs = weights @ used + price * np.tile(_QUICK_BUDGETS, times.shape[1])
    for _ in range(_QUICK_TRIES):
        gains = ((weights * waits) @ chances - costs).reshape(len(cases), times.shape[1], -1)
        gains[cases, solvers[cases, (budgets > 0).argmax(axis=1)]] = 0  # that solver starts anyway
        best = gains.reshape(len(cases), -1).argmax(axis=1)
        solver, size = np.divmod(best, len(_QUICK_BUDGETS))
        is_worth = gains[cases, solver, size] > 0
        budget = is_worth * _QUICK_BUDGETS[size]
        waits = np.where(is_worth[:, None], used.T[best] + (1 - chances.T[best]) * waits, waits)
        kept = np.where((solvers == solver[:, None]) & (budgets < 2 * budget[:, None]), 0, budgets)
        solvers = np.column_stack([solver, solvers])
        budgets = np.column_stack([budget, kept * ((1 - budget) / kept.sum(axis=1))[:, None]])
    return Plan(solvers, budgets)
