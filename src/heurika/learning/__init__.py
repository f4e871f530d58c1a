"""What all training with PyTorch shares."""

from heurika.errors import require_modules


def require_torch() -> None:
    require_modules("torch", "safetensors", extra="learn", user="A network")
