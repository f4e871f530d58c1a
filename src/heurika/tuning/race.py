"""The search: heat after heat, a field of settings runs on a few common cases.

A field is the leader, tried settings that might yet be the best, and new ones. Those come from Optuna's
TPE, which assumes little, and from the surface, which is sharper where it fits. A setting that is clearly
behind is not picked again, so it costs one heat.
"""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np
import optuna

from heurika.tuning.evidence import Runs, evidence_of, softened, worths
from heurika.tuning.ledger import DEFAULTS, Ledger
from heurika.tuning.outlook import Outlook
from heurika.tuning.records import Setting, Trial
from heurika.tuning.space import Floats, Space
from heurika.tuning.surface import Learner

FIELD = 12
MOST_SETTINGS = 300  # the surface costs their cube
_OPENING = 0.1  # of the budget, for settings from all over the space
_CLOSING = 0.1  # of the budget, in which only tried settings race
_SOURCES = (0.5, 0.3, 0.2)  # the shares of new settings found along axes, at rival summits, and by Optuna


class Race:
    def __init__(self, space: Space, ledger: Ledger, cases: Sequence[str], rng: np.random.Generator) -> None:
        self._space, self._ledger, self._cases, self._rng = space, ledger, cases, rng
        self._upcoming = cycle(sorted(cases, key=lambda case: len(ledger.scores[case])))
        self._worth, self._safety = Learner(space.is_choice), Learner(space.is_choice)
        self._points: dict[int, Floats] = {}
        self._admitted = 0
        self.in_front = DEFAULTS  # at the last heat
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(seed=int(rng.integers(2**31)))
        self._study = optuna.create_study(direction="maximize", sampler=sampler)
        self._untold: dict[int, optuna.Trial] = {}
        self._told: set[int] = set()

    def next_heat(self, spent: int, budget: int) -> list[tuple[int, str]]:
        """Trials and cases to run, none of them run before. Empty when there is nothing left to learn."""
        length = min(len(self._cases), max(min(4, 1 + budget // 700), spent // 1500))
        field = self._field(spent / budget, min(MOST_SETTINGS, budget // (2 * length)))
        heat: list[tuple[int, str]] = []
        for case in islice(self._upcoming, len(self._cases)):
            heat += [(trial, case) for trial in field if (trial, case) not in self._ledger.asked]
            if len(heat) > (length - 0.5) * len(field):
                break
        return heat

    def leader(self) -> int:
        trials, runs = self._ledger.runs(self._cases)
        return trials[self._outlook(trials, runs).leader] if trials else DEFAULTS

    def importance(self) -> dict[str, float]:
        trials, runs = self._ledger.runs(self._cases)
        shares = self._outlook(trials, runs).importance().tolist() if trials else []
        return dict(sorted(zip(self._space.params, shares, strict=False), key=lambda entry: -entry[1]))

    def trials(self) -> list[Trial]:
        trials, runs = self._ledger.runs(self._cases)
        if not trials:
            return []
        worth = worths(_passed(runs), len(trials))
        gains = (
            np.where(np.bincount(_passed(runs).setting, minlength=len(trials)) > 0, worth, worth.min())
            - worth[0]
        )
        counts, failures = (
            np.bincount(runs.setting),
            np.bincount(runs.setting, np.isnan(runs.value)).astype(int),
        )
        rows = zip(trials, counts.tolist(), failures.tolist(), gains.tolist(), strict=True)
        return [Trial(trial, self._ledger.settings[trial], *rest) for trial, *rest in rows]

    def _field(self, progress: float, allowance: int) -> list[int]:
        trials, runs = self._ledger.runs(self._cases)
        if len(trials) < 2 or (progress < _OPENING and len(trials) < allowance // 5):
            scattered = self._space.random_points(FIELD - 1, self._rng)
            return list(
                dict.fromkeys([DEFAULTS, *(self._admit(self._space.setting(point)) for point in scattered)])
            )
        outlook = self._outlook(trials, runs)
        self.in_front = trials[outlook.leader]
        contenders = outlook.contenders(FIELD - 1)
        due = round(allowance * (0.2 + 0.8 * progress / (1 - _CLOSING))) - max(
            self._admitted, len(trials) - allowance
        )
        # With few cases the tried settings soon have met them all, and only new ones can teach more.
        counts = np.bincount(runs.setting)
        fresh = [position for position in contenders if counts[position] < len(self._cases)]
        room = max(
            due if progress < 1 - _CLOSING else 0,
            0 if len(fresh) > 1 or len(trials) > 2 * MOST_SETTINGS else 4,
        )
        newcomers = self._newcomers(outlook, contenders, min(room, FIELD - 3)) if room >= 3 else []
        field = [
            trials[outlook.leader],
            *map(self._admit, newcomers),
            *(trials[position] for position in fresh),
        ]
        return list(dict.fromkeys(field))[:FIELD]

    def _newcomers(self, outlook: Outlook, contenders: list[int], count: int) -> list[Setting]:
        ventures, rivals, asked = self._rng.multinomial(count - 1, _SOURCES).tolist()
        summit = outlook.summit(outlook.leader)
        centre = outlook.summit(contenders[0]) if contenders and self._rng.random() < 0.5 else summit
        points = [
            summit,
            *outlook.ventures(centre, ventures),
            *(outlook.rival_summits(outlook.leader, rivals) if rivals else ()),
            *self._ask_optuna(asked),
        ]
        return [self._space.setting(point) for point in points]

    def _ask_optuna(self, count: int) -> list[Floats]:
        """It is told each setting's gain over the defaults, never a mean over whichever cases it met."""
        for trial in self.trials() if count else ():
            if trial.number not in self._told:
                self._told.add(trial.number)
                asked = self._untold.pop(trial.number, None)
                if asked is None:
                    self._study.enqueue_trial({name: trial.params[name] for name in self._space.params})
                    asked = self._study.ask(self._space.distributions)
                self._study.tell(asked, -np.inf if trial.failures else trial.gain)
        points = []
        for _ in range(count):
            asked = self._study.ask(self._space.distributions)
            points.append(self._space.point(asked.params))
            self._untold[self._number(self._space.setting(points[-1]))] = asked
        return points

    def _admit(self, setting: Setting) -> int:
        self._admitted += 1
        return self._number(setting)

    def _number(self, setting: Setting) -> int:
        return self._ledger.number(self._ledger.settings[DEFAULTS] | setting)

    def _outlook(self, trials: list[int], runs: Runs) -> Outlook:
        for trial in trials:
            if trial not in self._points:
                self._points[trial] = self._space.point(self._ledger.settings[trial])
        points = np.array([self._points[trial] for trial in trials])
        worth = self._worth.surface(points, evidence_of(softened(_passed(runs), len(trials)), len(trials)))
        failed = np.isnan(runs.value)
        # Failures are a cliff, which would spoil the surface of worths, so they have one of their own.
        passes = runs._replace(value=1.0 - failed)
        safety = self._safety.surface(points, evidence_of(passes, len(trials))) if failed.any() else None
        failure_rate = np.bincount(runs.setting, failed) / np.bincount(runs.setting)
        return Outlook(self._space, points, worth, safety, failure_rate == failure_rate.min(), self._rng)


def _passed(runs: Runs) -> Runs:
    passed = ~np.isnan(runs.value)
    return Runs(runs.setting[passed], runs.case[passed], runs.value[passed])
