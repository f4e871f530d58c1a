"""Says whether an exported solver does what the original does.

A solver that repeats itself must give the same answers. One that watches a clock cannot, so its scores
are held against the difference between two runs of the original.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from heurika import progress
from heurika.errors import HeurikaError
from heurika.export.baking import RANGE_COLUMN
from heurika.export.delivery import Check, CheckFailed
from heurika.export.draft import Draft, Program
from heurika.export.samples import Answer, Tryouts
from heurika.problem import Problem, Value
from heurika.store.rows import Result

CLOCK_SHARE = 0.5  # of the limit: a solver that takes more may be watching it, even if two runs agree
FAR_WORSE = 0.2  # of the original's score
NOISE_WIDTHS = 3

Answers = Sequence[Answer]


def check_solver(file: Path, draft: Draft, tryouts: Tryouts) -> Check:
    problem = tryouts.original.problem
    progress.say("Building the file as the judge would")
    program = draft.build_as_judge(file)
    progress.say("Running it and the original on the samples")
    originals = _original_answers(tryouts)
    exports = _export_answers(tryouts, program)
    notes = [*draft.notes, *_check_time(exports, problem.time_limit)]
    details: dict[str, Value] = {
        "cases": len(exports),
        "compile_s": round(program.compile_s, 2),
        "answers": "identical",
    }
    if not _agree(originals, exports):
        progress.say("The answers differ: running again, to see whether the original repeats itself")
        again = _original_answers(tryouts)
        spread = max(map(abs, _gains(problem, originals, again)), default=0)
        slowest = max(answer.result.wall_s for answer in originals)
        repeats = _agree(originals, again) and slowest < CLOCK_SHARE * (problem.time_limit or float("inf"))
        if repeats and _agree(exports, _export_answers(tryouts, program)):
            _check_twin(file, draft, tryouts, originals, exports)
            details["answers"] = "identical when built as the original is"
            notes.append("The judge's flags or libraries change the answers, as a change of rounding can.")
        else:
            details |= {"answers": "vary from run to run", "original_spread": spread}
        _check_scores(problem, originals, exports, spread)
    return Check(
        max(map(abs, _gains(problem, originals, exports)), default=0),
        max(answer.result.wall_s for answer in exports),
        details,
        tuple(notes),
    )


def _original_answers(tryouts: Tryouts) -> Answers:
    answers = tryouts.of_original()
    for result, _ in answers:
        if _has_failed(result, tryouts.original.problem):
            raise HeurikaError(
                f"The solver itself fails on case {result.case} ({result.status}: {result.message}). "
                "Mend it, or check on other cases with --seeds or --inputs."
            )
    return answers


def _export_answers(tryouts: Tryouts, program: Program) -> Answers:
    answers = tryouts.of_export(program)
    for (result, _), sample in zip(answers, tryouts.samples, strict=True):
        if _has_failed(result, tryouts.original.problem):
            raise CheckFailed(f"The file fails on case {result.case} ({result.status}: {result.message}).")
        if tryouts.baking.feature and result.columns.get(RANGE_COLUMN) != sample.range:
            raise CheckFailed(
                f"On case {result.case} the file did not take the setting for "
                f"{tryouts.baking.conditions()[sample.range]}. What the solver reads must begin with the same "
                "numbers as the case's file. If it does not, export one setting with --param."
            )
    return answers


def _has_failed(result: Result, problem: Problem) -> bool:
    """A solver that scores itself may do so only at home, and then its answers alone are compared."""
    return result.status not in (("ok",) if problem.judge or problem.tester else ("ok", "wrong"))


def _check_time(exports: Answers, limit: float | None) -> Iterator[str]:
    """Other programs can stretch wall time, but not the processor's."""
    for result, _ in exports:
        if limit and min(result.wall_s, result.cpu_s) > limit:
            raise CheckFailed(
                f"The file takes {result.wall_s:.2f} s on case {result.case}, over the limit of {limit:g} s. "
                "Make the solver stop sooner. With Numba, every kernel needs cache=True."
            )
    if limit and any(result.wall_s > limit for result, _ in exports):
        yield f"A case passed the limit of {limit:g} s, though not in CPU time. Check again on an idle machine."


def _check_twin(file: Path, draft: Draft, tryouts: Tryouts, originals: Answers, exports: Answers) -> None:
    """The same text, built the user's way, tells a faulty export from a judge that rounds otherwise."""
    twins = _export_answers(tryouts, draft.build_as_original(file)) if draft.build_as_original else exports
    for original, twin in zip(originals, twins, strict=True):
        if not original.agrees_with(twin):
            raise CheckFailed(
                f"On case {original.result.case} the solver repeats its answer, and the file gives another. "
                "It may read a file or a variable that a judge lacks: put that into the source or [params]."
            )


def _check_scores(problem: Problem, originals: Answers, exports: Answers, spread: float) -> None:
    """A few cases can show only a gross loss."""
    gains = _gains(problem, originals, exports)
    margins = (max(FAR_WORSE * abs(result.score or 0), NOISE_WIDTHS * spread) for result, _ in originals)
    if gains and all(gain < -margin for gain, margin in zip(gains, margins, strict=False)):
        original, export = originals[0].result, exports[0].result
        raise CheckFailed(
            f"The file scores far worse than the solver on every sample: {export.score} against {original.score} "
            f"on case {original.case}. Look for a macro, a file or a variable that a judge lacks."
        )


def _agree(first: Answers, second: Answers) -> bool:
    return all(map(Answer.agrees_with, first, second))


def _gains(problem: Problem, before: Answers, after: Answers) -> list[float]:
    sign = 1 if problem.objective == "max" else -1
    pairs = ((old.result.score, new.result.score) for old, new in zip(before, after, strict=True))
    return [sign * (new - old) for old, new in pairs if old is not None and new is not None]
