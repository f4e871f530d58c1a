"""The check that comes before any import of the contest's optional libraries."""

from importlib.util import find_spec

from heurika.errors import HeurikaError


def require_extra() -> None:
    for name in ("torch", "safetensors", "huggingface_hub", "PIL"):
        if find_spec(name) is None:
            raise HeurikaError(f'The buzzer needs {name}. In heurika\'s clone, run: pip install ".[learn]"')
