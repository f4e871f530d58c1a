"""Finds a Rust solver's root file, and builds one file with the same edition and dependencies."""

import json
import re
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from heurika.config import read_toml
from heurika.errors import HeurikaError
from heurika.export.draft import Program
from heurika.export.isolation import run_alone
from heurika.problem import Solver

MANIFEST = "Cargo.toml"


class Crate(NamedTuple):
    root: Path
    edition: str
    dependencies: dict[str, Any] = {}  # from a registry: a judge has no path and no git
    lock: Path | None = None

    def build(self, file: Path) -> Program:
        folder = file.parent
        if not self.dependencies:
            words = ["rustc", "--edition", self.edition, "-O", "-Awarnings", file.name, "-o", "main"]
            return Program(["./main"], folder, run_alone(words, folder, "Compiling").seconds)
        tables = {
            "package": {"name": "main", "version": "0.0.0", "edition": self.edition},
            "bin": [{"name": "main", "path": file.name}],
            "dependencies": self.dependencies,
        }
        (folder / MANIFEST).write_text("".join(f"{key} = {_toml(table)}\n" for key, table in tables.items()))
        if self.lock and self.lock.is_file():
            shutil.copy(self.lock, folder)
        words = ["cargo", "build", "--release", "--offline", "--quiet", "--target-dir", "target"]
        return Program(["target/release/main"], folder, run_alone(words, folder, "Compiling").seconds)


def read_crate(solver: Solver, entry: Path) -> Crate:
    """`entry` is a manifest, or the file that the build gives to rustc."""
    if entry.name != MANIFEST:
        edition = re.search(r"--edition[= ](\d+)", " ".join(word for step in solver.build for word in step))
        return Crate(entry, edition[1] if edition else "2015")
    manifest, folder = read_toml(entry), entry.parent
    words = solver.command
    name = words[words.index("--bin") + 1] if "--bin" in words[:-1] else Path(words[0]).name
    listed = [
        target["path"]
        for target in manifest.get("bin", ())
        if target.get("name") == name and "path" in target
    ]
    places = (*listed, f"src/bin/{name}.rs", f"src/bin/{name}/main.rs", "src/main.rs")
    root = next((folder / place for place in places if (folder / place).is_file()), None)
    if root is None:
        raise HeurikaError(f"{entry} has no program '{name}'. Make the solver's command target/release/NAME.")
    edition = manifest.get("package", {}).get("edition", "2015")
    dependencies = {
        crate: wanted
        for crate, wanted in manifest.get("dependencies", {}).items()
        if isinstance(wanted, str) or not wanted.keys() & {"path", "git", "workspace"}
    }
    return Crate(root, edition if isinstance(edition, str) else "2021", dependencies, folder / "Cargo.lock")


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value)
