"""Tensors on disk: safetensors, with a kind, a version, a description and a checksum in the header."""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from heurika.errors import HeurikaError

_KEY = "heurika"


class Unreadable(HeurikaError):
    """The file is damaged, or is not what it was taken for."""


def pack(tensors: Mapping[str, Tensor], about: Mapping[str, Any], *, kind: str, version: int) -> bytes:
    """`about` is anything that JSON can hold."""
    plain = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    header = {"kind": kind, "version": version, "about": about, "checksum": _checksum(plain, about)}
    return save(plain, {_KEY: json.dumps(header)})


def unpack(path: Path, *, kind: str, version: int) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and `about`. `version` is the newest that the caller can read."""
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        is_ours, is_newer = header["kind"] == kind, header["version"] > version
        is_whole = header["checksum"] == _checksum(tensors, header["about"])
    except FileNotFoundError:
        raise Unreadable(f"There is no file {path}.") from None
    except (OSError, SafetensorError, KeyError, TypeError, ValueError):
        raise Unreadable(f"{path} is damaged, or is not a {kind} that heurika wrote.") from None
    if not is_ours:
        raise Unreadable(f"{path} holds a {header['kind']}, not a {kind}.")
    if is_newer:
        raise HeurikaError(f"{path} was written by a newer heurika. Upgrade heurika.")
    if not is_whole:
        raise Unreadable(f"{path} is damaged: its checksum is wrong.")
    return tensors, header["about"]


def _checksum(tensors: Mapping[str, Tensor], about: Mapping[str, Any]) -> str:
    digest = sha256(json.dumps(about).encode())
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].flatten().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()
