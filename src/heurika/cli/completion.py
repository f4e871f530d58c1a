from typing import Literal

from heurika.cli import command_line
from heurika.config import contest_references


def completion(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """
    Parameters
    ----------
    shell
        For bash: heurika completion bash > ~/.heurika.bash, and source that file in ~/.bashrc.
    """
    print(command_line(contest_references()).generate_completion(shell=shell))
