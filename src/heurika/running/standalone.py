"""A contest's generator and judge on their own, outside a run."""

import os
from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from heurika.errors import HeurikaError, InputError, WrongAnswer
from heurika.problem import Contest, Score, is_function
from heurika.running.channel import ReplayChannel
from heurika.running.generating import generate
from heurika.running.inputs import read_input
from heurika.running.job import Bundle
from heurika.running.seeds import read_seeds
from heurika.store.blobs import Blobs


def write_inputs(contest: Contest, seeds: str | Iterable[int], folder: Path) -> int:
    if not contest.problem.generator:
        raise HeurikaError(f"Contest '{contest.name}' has no generator. Give it inputs with --inputs.")
    chosen = read_seeds(seeds)
    with TemporaryDirectory() as scratch:
        generate(contest.problem, Bundle(os.getcwd()), Blobs(scratch), chosen, folder.resolve())
    return len(chosen)


def judge_files(contest: Contest, input_path: Path, output_path: Path) -> Score:
    """An interactive contest's tester is given the saved answer line by line."""
    tool = contest.problem.judge or contest.problem.tester
    if not is_function(tool):
        raise HeurikaError(
            f"The judge of '{contest.name}' is not a Python function. Run `{' '.join(tool)}` itself."
        )
    text = read_input(input_path, may_be_packed=bool(contest.problem.input_suffixes)).decode(errors="replace")
    answer = read_input(output_path).decode(errors="replace")
    try:
        score: Score = resolve_name(tool[0])(text, answer if contest.problem.judge else ReplayChannel(answer))
    except InputError as error:
        raise InputError(f"{input_path}: {error}") from None
    except WrongAnswer as error:
        raise WrongAnswer(f"{output_path}: {error}") from None
    return score
