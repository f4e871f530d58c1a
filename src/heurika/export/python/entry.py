"""Reads from a command which Python program it starts."""

import re
from pathlib import Path
from typing import NamedTuple

from heurika.problem import Command, is_function

_INTERPRETER = re.compile(r"(python|pypy)[\d.]*")


class Entry(NamedTuple):
    target: str  # a script's path, or a module's name
    arguments: Command = ()
    interpreter: str | None = None  # None for the one that runs heurika

    @property
    def is_script(self) -> bool:
        return self.target.endswith(".py")


def read_entry(command: Command) -> Entry | None:
    if is_function(command):
        return Entry(command[0].partition(":")[0])
    interpreter = command[0] if _INTERPRETER.fullmatch(Path(command[0]).name) else None
    for at, word in enumerate(command):
        if word.endswith(".py"):
            return Entry(word, command[at + 1 :], interpreter)
        if word == "-m" and (interpreter or command[0] == "{python}") and command[at + 1 :]:
            return Entry(command[at + 1], command[at + 2 :], interpreter)
    return None
