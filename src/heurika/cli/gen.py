from pathlib import Path

from heurika import progress
from heurika.config import load_contest
from heurika.running.inputs import DEFAULT_SEEDS
from heurika.running.standalone import write_inputs


def gen(contest: str, /, *, seeds: str = DEFAULT_SEEDS, out: Path = Path("in")) -> None:
    """
    Parameters
    ----------
    contest
        A contest's name, or MODULE:NAME.
    seeds
        Such as 0-99,200 (both ends included), or a file of seeds.
    out
        The folder for the files, which are named by seed.
    """
    count = write_inputs(load_contest(contest), seeds, out)
    progress.say(f"Wrote {count:,} inputs to {out}")
