"""Solvers that disagree: one says that a formula has no model, and another gave one that the judge checked."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from heurika.contests.sat.answer import read_verdict
from heurika.errors import HeurikaError
from heurika.store.database import Store


class Dispute(NamedTuple):
    case: str
    right: list[str]  # the runs with a checked model
    wrong: list[str]  # the runs that say UNSATISFIABLE


class Crosscheck(NamedTuple):
    compared: int  # formulas that at least two runs answered
    disputes: list[Dispute]


def find_disputes(store: Store, names: Sequence[str] = ()) -> Crosscheck:
    """Of the named runs, or of all the contest's. Formulas are matched by content."""
    own = [run for run in store.runs() if run.contest == "sat"]
    runs = [store.run(name) for name in dict.fromkeys(names)] or own
    if stranger := next((run for run in runs if run not in own), None):
        raise HeurikaError(f"Run '{stranger.name}' is not of the sat contest. Leave it out.")
    if len(runs) < 2:
        raise HeurikaError("It takes two runs to disagree. Make them with `heurika run --contest sat`.")
    cases: dict[str, str] = {}
    verdicts: dict[str, dict[str, str]] = defaultdict(dict)  # by digest, then by run
    for run in runs:
        for result in store.results(run):
            if result.status != "ok":
                continue
            if (streams := store.streams(result)) is None:
                raise HeurikaError(f"The answers of run '{run.name}' were pruned. Name the other runs.")
            cases[result.digest] = result.case
            verdicts[result.digest][run.name] = read_verdict(streams.output.decode(errors="replace"))
    disputes = [
        Dispute(cases[digest], _saying("SATISFIABLE", said), _saying("UNSATISFIABLE", said))
        for digest, said in verdicts.items()
        if len(set(said.values())) > 1
    ]
    return Crosscheck(sum(len(said) > 1 for said in verdicts.values()), disputes)


def _saying(verdict: str, said: dict[str, str]) -> list[str]:
    return [run for run, own in said.items() if own == verdict]
