"""Finds the code that lies around a solver.

Commands do not name all that a program is made of: a Makefile's sources, a Rust module, Java classes, a
folder added to Python's path. Left out of a run, these would be read as they are today.
"""

import os
from collections import deque
from itertools import islice
from pathlib import Path

_CODE_SUFFIXES = (
    *(".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".rs", ".py", ".pyx", ".java", ".kt", ".go", ".cs"),
    *(".js", ".ts", ".rb", ".pl", ".jl", ".nim", ".zig", ".sh", ".class", ".jar", ".so", ".dll"),
    *("Makefile", "makefile", "CMakeLists.txt", "go.mod"),
)
_NOT_THE_SOLVERS = {"tools", "target", "node_modules", "__pycache__", "CMakeFiles", "site-packages"}

# The folder may be a whole home directory, so the search goes outwards from it and stops early.
_MOST_FOLDERS = 100
_MOST_ENTRIES = 500  # in one folder; a larger one holds data
_MOST_FILES = 1000
_MOST_BYTES = 32 << 20


def nearby_code(home: Path) -> set[str]:
    """Paths relative to `home`, nearest first until a limit is reached."""
    found: set[str] = set()
    folders, room = deque([str(home)]), _MOST_BYTES
    for _ in range(_MOST_FOLDERS):
        for entry in _entries(folders.popleft(), home) if folders else ():
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in _NOT_THE_SOLVERS:
                    folders.append(entry.path)
            elif _is_code(entry) and entry.stat().st_size <= room and len(found) < _MOST_FILES:
                room -= entry.stat().st_size
                found.add(os.path.relpath(entry.path, home))
    return found


def _entries(folder: str, home: Path) -> list[os.DirEntry[str]]:
    if not os.access(folder, os.R_OK | os.X_OK):
        return []
    with os.scandir(folder) as listing:
        entries = list(islice(listing, None if folder == str(home) else _MOST_ENTRIES + 1))
    is_foreign = len(entries) > _MOST_ENTRIES or any(e.name in ("pyvenv.cfg", "conda-meta") for e in entries)
    if is_foreign and folder != str(home):
        return []
    return sorted(
        (entry for entry in entries if not entry.name.startswith(".")), key=lambda entry: entry.name
    )


def _is_code(entry: os.DirEntry[str]) -> bool:
    return entry.name.endswith(_CODE_SUFFIXES) and entry.is_file() and os.access(entry.path, os.R_OK)
