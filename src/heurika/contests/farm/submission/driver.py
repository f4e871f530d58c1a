"""Loads a submission as Kaggle does, and answers the observations in a file. Runs alone, in a check's folder."""

import json
import sys
import time
from pathlib import Path
from typing import Any


def main(submission: str, observations: str) -> None:
    sys.modules.update(dict.fromkeys(("heurika", "numba", "scipy", "torch")))  # type: ignore[arg-type]
    names: dict[str, Any] = {}
    exec(compile(Path(submission).read_text(encoding="utf-8"), submission, "exec"), names)
    agent = [value for value in names.values() if callable(value)][-1]
    for line in Path(observations).read_text().splitlines():
        observation, began = json.loads(line), time.thread_time()
        print(json.dumps([agent(observation), time.thread_time() - began]))


if __name__ == "__main__":
    main(*sys.argv[1:])
