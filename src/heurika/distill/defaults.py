"""A contest may say how it is distilled: `DISTILL`, in its module `neural`, holds default options."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from heurika.config import contest_references


def contest_defaults(contest: str) -> Mapping[str, Any]:
    package = contest_references().get(contest, "").partition(":")[0]
    try:
        return resolve_name(f"{package}.neural:DISTILL") if package else {}
    except (ImportError, AttributeError):
        return {}
