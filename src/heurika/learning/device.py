"""Where a model runs, and the random numbers that it draws there."""

import os

import torch

from heurika.errors import HeurikaError


def choose_device(name: str | None = None, threads: int | None = None) -> torch.device:
    """The device of that name; by default a GPU where there is one. Sets it up to repeat its results."""
    if threads is not None:
        if threads < 1:
            raise HeurikaError(f"--threads {threads} will not do. Give 1 or more.")
        torch.set_num_threads(threads)
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise HeurikaError(f"--device {name}: {cause:.200}. Try cpu, cuda or cuda:1.") from None
    if device.type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # or cuBLAS does not repeat
        torch.use_deterministic_algorithms(True, warn_only=True)
    # Once glibc has freed a block this large it reuses those below, and a step stops paying for fresh pages.
    torch.empty(31 << 20, dtype=torch.uint8)
    return device


def seed_torch(*seeds: int) -> None:
    """Seeds every device. Seeding by (seed, step) leaves no generator state for a checkpoint to keep."""
    seed = hash(seeds)
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():  # type: ignore[no-untyped-call]
        torch.cuda.manual_seed_all(seed)
