"""Joins the farm's modules into one text, with nothing left of Numba or heurika."""

import re

from heurika.contests.farm.compiling import PACKAGE, sources

_OWN_IMPORT = re.compile(rf"^from {re.escape(PACKAGE)}\.[\w.]+ import (\([^)]*\)|.*)\n", re.MULTILINE)
_DECORATOR = re.compile(r"^@(compilable|kernel)\n", re.MULTILINE)

_AGENT = """
import gc


# Kaggle calls the last callable that the file defines.
def agent(observation):
    gc.disable()  # or a step's many small objects could set off a sweep of the host's whole heap
    try:
        return answer(observation, choose)
    finally:
        gc.enable()
"""


def bundle(chooser_module: str, making: str) -> str:
    """`making` is code that defines `choose`. The modules share one namespace, so their names must differ."""
    parts = (
        f"\n\n# ---- {name.removeprefix(f'{PACKAGE}.')} ----\n{_DECORATOR.sub('', _OWN_IMPORT.sub('', text))}"
        for name, text in sources(f"{PACKAGE}.{chooser_module}").items()
    )
    return f"{''.join(parts)}\n\n{making}{_AGENT}"
