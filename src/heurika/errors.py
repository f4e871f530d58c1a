"""Mistakes that a user can mend. Each message names the place, the cause and the remedy."""

from collections.abc import Iterable


class HeurikaError(Exception):
    """The call, the configuration or an input is wrong. The command line prints it and exits with 2."""


class InputError(HeurikaError):
    """A case's input is malformed."""


class WrongAnswer(HeurikaError):
    """A judge or a tester rejects what the solver wrote."""


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """The remedy for a mistyped name: the nearest known one, or else all of them."""
    from difflib import get_close_matches

    names = {name.lower(): name for name in known}
    if close := get_close_matches(wrong.lower(), names, n=1):
        return f"Did you mean '{names[close[0]]}'?"
    return f"Choose from: {', '.join(list(names.values())[-20:])}." if names else "There are none."
