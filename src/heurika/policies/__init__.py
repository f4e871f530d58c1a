"""Policies whose action has many parts. Names load on first use, so declaring an environment needs no PyTorch."""

from heurika.errors import require_modules
from heurika.lazy import loader

_HOMES = {
    "Slot": "spec",
    "Spec": "spec",
    "Environment": "environment",
    "Observation": "environment",
    "Step": "environment",
    "Shadow": "shadow",
    "budget": "limits",
    "capacity": "limits",
    "exclusive": "limits",
    "Architecture": "settings",
    "ImitationSettings": "settings",
    "PPOSettings": "settings",
    "Policy": "policy",
    "make_environment": "loading",
    "evaluate": "evaluation",
    "imitate": "imitation",
    "improve": "improving",
    "Plan": "plan",
    "train": "training",
    "export_policy": "exporting",
}
__all__ = list(_HOMES)
__getattr__ = loader(__name__, _HOMES)


def require_extra() -> None:
    require_modules("torch", "safetensors", "gymnasium", extra="learn", user="Training")
