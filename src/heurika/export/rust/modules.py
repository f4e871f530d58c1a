"""Puts the text of `mod name;` files where they are declared."""

from pathlib import Path

from heurika.errors import HeurikaError
from heurika.export.draft import read_source
from heurika.export.tokens import rust_tokens


def inlined(path: Path, sources: list[Path], *, owns_folder: bool = True) -> str:
    """Adds each file that it reads to `sources`. A missing module stays declared, as `cfg` may switch it off.

    The modules of a crate's root or of a `mod.rs` lie beside it. Those of `a.rs` lie in `a/`.
    """
    sources.append(path)
    text = read_source(path)
    code = [token for token in rust_tokens(text) if token.is_code]
    words = [token.text for token in code]
    folders = [path.parent if owns_folder else path.with_suffix("")]  # one for each open brace
    pieces, copied, explicit = [], 0, None
    for at, word in enumerate(words):
        declared = words[at - 1] if at >= 2 and words[at - 2] == "mod" else None
        if words[at : at + 4] == ["#", "[", "path", "="]:
            explicit = (path.parent if len(folders) == 1 else folders[-1]) / words[at + 4].strip('"')
        elif word == "{":
            folders.append(explicit or folders[-1] / (declared or ""))
        elif word == "}":
            folders = folders[:-1] or folders
        elif word == ";" and declared and (file := explicit or _file_of(declared, folders[-1])):
            if file.resolve() == path.resolve():
                raise HeurikaError(f"{path} declares itself as module {declared}. Mend its #[path].")
            if file.is_file():
                body = inlined(file, sources, owns_folder=bool(explicit) or file.name == "mod.rs")
                pieces += [text[copied : code[at].start], f" {{\n{body}}}"]
                copied = code[at].end
        if word in ("{", ";"):
            explicit = None
    return "".join(pieces) + text[copied:]


def _file_of(module: str, folder: Path) -> Path | None:
    return next(
        (file for file in (folder / f"{module}.rs", folder / module / "mod.rs") if file.is_file()), None
    )
