"""Lays a bundle out as a folder to run in.

Kept files are copies, so that editing the project changes nothing. Everything else in the project is
linked in, so that a program still finds the data that nobody listed.
"""

import os
from collections.abc import Collection
from contextlib import suppress

from heurika.running.job import Bundle
from heurika.store.blobs import Blobs

PICTURE_SUFFIXES = (".html", ".svg", ".png", ".jpg", ".gif")
_SMALL_BYTES = 1 << 20


def copy_out(bundle: Bundle, blobs: Blobs, target: str) -> str:
    """Writes the kept files under `target`, and returns the folder there that stands for their home."""
    levels_up = max((file.path.split("/").count("..") for file in bundle.files), default=0)
    folder = os.path.join(target, *(bundle.home.split("/")[-levels_up:] if levels_up else ()))
    os.makedirs(folder, exist_ok=True)
    for file in bundle.files:
        path = os.path.normpath(os.path.join(folder, file.path))
        os.makedirs(os.path.dirname(path), exist_ok=True)
        _write(path, blobs.read(file.digest), file.executable, file.mtime_ns)
    return folder


def lay_out(bundle: Bundle, blobs: Blobs, target: str, hidden: Collection[str] = ()) -> str:
    """`hidden` paths are not linked in, so a program that writes there cannot touch the project's own."""
    folder = copy_out(bundle, blobs, target)
    hidden = {os.path.normpath(os.path.join(folder, path)) for path in hidden}
    for path in hidden:
        if path.startswith(target + "/"):
            os.makedirs(os.path.dirname(path), exist_ok=True)
    for staged in [path for path, _, _ in os.walk(target)]:
        original = os.path.normpath(os.path.join(bundle.home, os.path.relpath(staged, folder)))
        for entry in os.scandir(original) if os.path.isdir(original) and os.access(original, os.R_OK) else ():
            path = os.path.join(staged, entry.name)
            if path not in hidden and not os.path.lexists(path):
                with suppress(FileNotFoundError, PermissionError):  # gone meanwhile, or not ours to read
                    _bring_in(entry, path, in_working_folder=staged == folder)
    return folder


def _bring_in(entry: os.DirEntry[str], path: str, *, in_working_folder: bool) -> None:
    """A small file in the working folder may be a program's scratch file from a run by hand. Through a
    link, parallel cases would all write to it; and an old picture would pass for a new one."""
    if in_working_folder and entry.name.endswith(PICTURE_SUFFIXES):
        return
    if in_working_folder and entry.is_file(follow_symlinks=False) and entry.stat().st_size <= _SMALL_BYTES:
        with open(entry.path, "rb") as file:
            _write(path, file.read(), bool(entry.stat().st_mode & 0o100), entry.stat().st_mtime_ns)
    else:
        os.symlink(entry.path, path)


def _write(path: str, content: bytes, executable: bool, mtime_ns: int) -> None:
    with open(path, "wb") as copy:
        copy.write(content)
    os.chmod(path, 0o755 if executable else 0o644)
    os.utime(path, ns=(mtime_ns, mtime_ns))


def own_files(folder: str) -> set[str]:
    """The files under `folder` that are not links into the project."""
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {path for path in paths if not os.path.islink(path)}
