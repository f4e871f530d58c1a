"""A Rust solver with its modules inlined, whose `main` begins by setting its parameters."""

import re
from collections.abc import Mapping
from pathlib import Path

from heurika.errors import HeurikaError
from heurika.export.draft import Draft, Order, render
from heurika.export.rust.crate import read_crate
from heurika.export.rust.modules import inlined
from heurika.export.tokens import fitted, rust_tokens
from heurika.problem import Value

_ARGUMENTS = ["env", ":", ":", "args", "("]
_STD = ["std", ":", ":"]


def draft_rust(order: Order, entry: Path) -> Draft:
    crate, command = read_crate(order.solver, entry), order.solver.command
    sources: list[Path] = []
    source = _with_baking(inlined(crate.root, sources), crate.root)
    source = _with_build_variables(source, order.baking.settings[0])
    is_cargo_run = command[:2] == ("cargo", "run")
    arguments = command[(*command, "--").index("--") + 1 :] if is_cargo_run else command[1:]
    if arguments:
        source = _with_arguments(source)
    module = render(
        "rust/baked.rs.jinja",
        order.baking,
        _quoted,
        arguments=order.baking.arguments(arguments) if arguments else [],
        extern="unsafe extern" if crate.edition >= "2024" else "extern",
    )
    text, notes = fitted(order.header("//"), source + module, rust_tokens, order.preset)
    return Draft(text, sources, crate.build, notes=notes)


def _with_baking(source: str, root: Path) -> str:
    code = [token for token in rust_tokens(source) if token.is_code]
    words, depth = [token.text for token in code], 0
    for at, word in enumerate(words):
        depth += (word == "{") - (word == "}")
        if depth == 0 and words[at : at + 2] == ["fn", "main"] and "{" in words[at:]:
            last = words.index("{", at)
            while words[last + 1 : last + 3] == ["#", "!"]:  # inner attributes must come first
                last = words.index("]", last + 1)
            return f"{source[: code[last].end]}\n    heurika_baked::bake();{source[code[last].end :]}"
    raise HeurikaError(f"{root} has no `fn main` outside a module or a macro. Write one that calls yours.")


def _with_build_variables(source: str, setting: Mapping[str, Value]) -> str:
    """Writes out the parameters that `env!` and `option_env!` would read while compiling."""
    code = [token for token in rust_tokens(source) if token.is_code]
    for at in reversed(range(len(code))):
        match [token.text for token in code[at : at + 5]]:
            case ["env" | "option_env" as macro, "!", "(", name, ")"] if name[1:-1] in setting:
                value = _quoted(str(setting[name[1:-1]]))
                written = value if macro == "env" else f"Some({value})"
                source = source[: code[at].start] + written + source[code[at + 4].end :]
    return source


def _with_arguments(source: str) -> str:
    """A program cannot set its own arguments, so its calls of `env::args` are sent to the baked ones."""
    code = [token for token in rust_tokens(source) if token.is_code]
    words = [token.text for token in code]
    for at in reversed(range(len(code))):
        if words[at : at + len(_ARGUMENTS)] == _ARGUMENTS:
            first = at - len(_STD) if words[at - len(_STD) : at] == _STD else at
            opening = code[at + len(_ARGUMENTS) - 1]
            source = f"{source[: code[first].start]}crate::heurika_baked::args{source[opening.start :]}"
    return source


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda match: f"\\x{ord(match[0]):02x}", text) + '"'
