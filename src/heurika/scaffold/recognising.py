"""Recognises contest tools and solvers. Each finding is a table of keys for heurika.toml."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

from heurika.config import read_toml

Keys = dict[str, Any]

_SOLVER_NAMES = ("main", "solver", "solution", "solve")
_COMPILERS = {
    ".cpp": "g++ -std=c++20 -O2 -march=native {} -o {{binary}}",
    ".cc": "g++ -std=c++20 -O2 -march=native {} -o {{binary}}",
    ".c": "gcc -O2 -march=native {} -o {{binary}} -lm",
    ".rs": "rustc --edition 2021 -O {} -o {{binary}}",
}
_ENTRY_POINTS = {
    ".cpp": r"\bmain\s*\(",
    ".cc": r"\bmain\s*\(",
    ".c": r"\bmain\s*\(",
    ".rs": r"\bfn main\b",
    ".java": r"\bvoid main\b",
    ".py": "",
}


def recognise_tools(root: Path) -> Keys:
    if jar := next((path for path in ("tester.jar", "tools/tester.jar") if (root / path).is_file()), None):
        tester = f"java -jar {jar} -exec {{solver}} -seed {{seed}} -novis"
        return {"scoring": "relative", "time_limit": 10.0, "tester": tester, "zero_is_score": True}
    keys: Keys = {}
    gen, vis, tester_program = (_tool(root, name) for name in ("gen", "vis", "tester"))
    if (root / "tools/Cargo.toml").is_file():
        keys["build"] = cargo_build("tools")
    inputs = next((path for path in ("tools/in", "in", "inputs") if (root / path).is_dir()), None)
    if inputs or gen:
        keys["inputs"] = inputs or "tools/in"
    if gen:
        keys["generator"] = f"{gen} {{seeds}}"
    if tester_program:
        keys["tester"] = (
            f"{tester_program} {'{input} ' if _tester_takes_path(root / 'tools') else ''}{{solver}}"
        )
    if vis:
        keys["picture" if tester_program else "judge"] = f"{vis} {{input}} {{output}}"
    return keys


def solver_candidates(root: Path) -> list[Path]:
    """The likeliest first: by name, and then a compiled language before Python, which is often a helper."""
    programs = [
        path
        for suffix, entry in _ENTRY_POINTS.items()
        for path in (*sorted(root.glob(f"*{suffix}")), *sorted(root.glob(f"src/*{suffix}")))
        if path.is_file() and re.search(entry, path.read_text(errors="replace"))
    ]
    return sorted(programs, key=lambda path: (*_SOLVER_NAMES, path.stem.lower()).index(path.stem.lower()))


def recognise_solver(root: Path) -> Keys | None:
    if binary := cargo_binary(root):
        return {"build": cargo_build("."), "command": f"target/release/{binary}"}
    path = next(iter(solver_candidates(root)), None)
    if path is None:
        return None
    source = shlex.quote(os.path.relpath(path, root))
    if path.suffix == ".py":
        return {"command": f"python3 {source}"}
    if path.suffix == ".java":
        folder = shlex.quote(os.path.relpath(path.parent, root))
        package = re.search(r"(?m)^\W*package\s+([\w.]+)", path.read_text(errors="replace"))
        return {
            "build": f"javac -sourcepath {folder} -d {{binary}} {source}",
            "command": f"java -cp {{binary}} {package[1] + '.' if package else ''}{path.stem}",
        }
    return {"build": _COMPILERS[path.suffix].format(source), "command": "{binary}"}


def cargo_build(folder: str, *options: str) -> str:
    """Names the target folder, so that the programs lie where expected even inside a workspace."""
    manifest, target = (os.path.normpath(f"{folder}/{name}") for name in ("Cargo.toml", "target"))
    return shlex.join(
        ["cargo", "build", *(options or ["--release"]), "--manifest-path", manifest, "--target-dir", target]
    )


def cargo_binary(folder: Path) -> str | None:
    if not (folder / "Cargo.toml").is_file():
        return None
    manifest = read_toml(folder / "Cargo.toml")
    names = [entry["name"] for entry in manifest.get("bin", []) if "name" in entry]
    if (folder / "src/main.rs").is_file() and "package" in manifest:
        names.append(manifest["package"]["name"])
    names += sorted(path.stem for path in folder.glob("src/bin/*.rs"))
    return names[0] if names else None


def _tool(root: Path, name: str) -> str | None:
    built = f"tools/target/release/{name}"
    if (root / f"tools/src/bin/{name}.rs").is_file():
        return built
    for path in (f"tools/{name}", built, f"tools/{name}.py"):
        if (root / path).is_file():
            return f"python3 {path}" if path.endswith(".py") else path
    return None


def _tester_takes_path(tools: Path) -> bool:
    """The first interactive contests' testers took the input's path; later ones read standard input."""
    sources = [
        path.read_text(errors="replace")
        for path in (*tools.glob("src/*.rs"), *tools.glob("src/bin/tester.rs"))
    ]
    if any("stdin()" in source for source in sources):
        return False
    usage = "".join([*sources, *(path.read_text(errors="replace") for path in tools.glob("README*"))])
    return bool(
        re.search(r"(tester(\.exe)?|Usage: \{\}) +<?\S*(in\.txt|input)|read_to_string|File::open", usage)
    )
