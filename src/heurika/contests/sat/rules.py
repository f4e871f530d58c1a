"""The judge: it checks a model, and looks briefly for one when told that there is none."""

from heurika.contests.sat.answer import read_answer
from heurika.contests.sat.dimacs import parse_formula
from heurika.contests.sat.features import search_probe, walk_probe
from heurika.errors import WrongAnswer

MOST_PROBED_LITERALS = 10_000_000  # loading more would take the judge longer than a moment


def judge(input: str, output: str) -> int:
    """1 for a formula that is decided, so a run's mean score is the share that it solved."""
    formula = parse_formula(input)
    verdict, signs = read_answer(output, formula.variables)
    if verdict == "UNKNOWN":
        raise WrongAnswer("the solver gave up, with `s UNKNOWN`.")
    if signs is None:
        probes = (walk_probe, search_probe) if len(formula.literals) <= MOST_PROBED_LITERALS else ()
        if any(probe(formula).answer.verdict == "SATISFIABLE" for probe in probes):
            raise WrongAnswer("the solver says UNSATISFIABLE, but the judge found a model.")
    elif len(false := formula.falsified(signs)):
        start, end = formula.starts[false[0] : false[0] + 2]
        shown = " ".join(map(str, [*formula.literals[start:end][:20], 0]))
        raise WrongAnswer(
            f"the model does not satisfy clause {false[0] + 1}, `{shown}` ({len(false)} false in all)."
        )
    return 1
