"""Mistakes that a user can mend. Each message names the place, the cause and the remedy."""


class HeurikaError(Exception):
    """The call, the configuration or an input is wrong. The command line prints it and exits with 2."""


class InputError(HeurikaError):
    """A case's input is malformed."""


class WrongAnswer(HeurikaError):
    """A judge or a tester rejects what the solver wrote."""
