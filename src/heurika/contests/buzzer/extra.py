"""The check that comes before any import of the contest's optional libraries."""

from heurika.errors import require_modules


def require_extra() -> None:
    require_modules("torch", "safetensors", "huggingface_hub", "PIL", extra="learn", user="The buzzer")
