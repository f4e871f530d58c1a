"""Lays a bundle out as a folder to run in.

Kept files are copies, so that editing the project changes nothing. Everything else in the project is
linked in, so that a program still finds the data that nobody listed.
"""

import os
from collections.abc import Collection

from heurika.running.job import Bundle
from heurika.store.blobs import Blobs

PICTURE_SUFFIXES = (".html", ".svg", ".png", ".jpg", ".gif")


def copy_out(bundle: Bundle, blobs: Blobs, target: str) -> str:
    """Writes the kept files under `target`, and returns the folder there that stands for their home."""
    levels_up = max((file.path.split("/").count("..") for file in bundle.files), default=0)
    folder = os.path.join(target, *(bundle.home.split("/")[-levels_up:] if levels_up else ()))
    os.makedirs(folder, exist_ok=True)
    for file in bundle.files:
        path = os.path.normpath(os.path.join(folder, file.path))
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as copy:
            copy.write(blobs.read(file.digest))
        os.chmod(path, 0o755 if file.executable else 0o644)
        os.utime(path, ns=(file.mtime_ns, file.mtime_ns))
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
        for name in os.listdir(original) if os.access(original, os.R_OK) and os.path.isdir(original) else ():
            link = os.path.join(staged, name)
            # Visualisers overwrite their last picture, which must not be the user's or another case's.
            is_picture = staged == folder and name.endswith(PICTURE_SUFFIXES)
            if not (is_picture or link in hidden or os.path.lexists(link)):
                os.symlink(os.path.join(original, name), link)
    return folder


def own_files(folder: str) -> set[str]:
    """The files under `folder` that are not links into the project."""
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {path for path in paths if not os.path.islink(path)}
