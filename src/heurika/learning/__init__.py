"""What all training with PyTorch shares."""

from importlib.util import find_spec

from heurika.errors import HeurikaError


def require_torch() -> None:
    """Call this before importing a module that needs the extra. It imports nothing itself."""
    if missing := [name for name in ("torch", "safetensors") if find_spec(name) is None]:
        raise HeurikaError(
            f'Networks need {" and ".join(missing)}. In heurika\'s clone, run: pip install ".[learn]"'
        )
