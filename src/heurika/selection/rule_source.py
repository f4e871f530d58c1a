"""A rule as a function `choose` in C++ or Python. It takes the features that it tests, and names a solver."""

import keyword
import re
from collections.abc import Iterator
from typing import Literal

from heurika.selection.rule import Branch, Rule, columns_of

Language = Literal["cpp", "python"]

_CPP_WORDS = """alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t char16_t
char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue
decltype default delete do double dynamic_cast else enum errno explicit export extern false float for friend goto if
inline int linux long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public
register reinterpret_cast requires return short signed sizeof static static_assert static_cast stderr stdin stdout
struct switch template this thread_local throw true try typedef typeid typename typeof union unix unsigned using
virtual void volatile wchar_t while xor xor_eq BUFSIZ EOF INFINITY NAN NULL"""
_RESERVED = {*_CPP_WORDS.split(), *keyword.kwlist}


def rule_source(rule: Rule, language: Language) -> str:
    names: dict[int, str] = {}
    for column in sorted(columns_of(rule.root)):
        names[column] = _identifier(rule.features[column], taken={*names.values(), *_RESERVED})
    is_cpp = language == "cpp"
    quoted, comment, end = (_cpp_string, "//", ";") if is_cpp else (repr, "#", "")

    def body(branch: Branch, indent: str) -> Iterator[str]:
        if isinstance(branch, int):
            yield f"{indent}return {quoted(rule.solvers[branch])}{end}"
            return
        test = f"{names[branch.column]} < {_number(branch.threshold)}"
        yield f"{indent}if ({test}) {{" if is_cpp else f"{indent}if {test}:"
        yield from body(branch.below, indent + "    ")
        if is_cpp:
            yield f"{indent}}}"
        yield from body(branch.rest, indent)

    def meaning(feature: str) -> str:
        name, is_word, word = feature.partition("=")
        return f"1 if {quoted(name)} is {quoted(word)}, else 0" if is_word else quoted(feature)

    renamed = ((name, rule.features[column]) for column, name in names.items())
    notes = [f"{comment} {name} is {meaning(feature)}" for name, feature in renamed if name != feature]
    arguments = ", ".join(f"double {name}" if is_cpp else name for name in names.values())
    head = f"const char* choose({arguments}) {{" if is_cpp else f"def choose({arguments}):"
    return "\n".join([*notes, head, *body(rule.root, "    "), *(["}"] if is_cpp else [])]) + "\n"


def _identifier(feature: str, taken: set[str]) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", feature).strip("_")
    name = name if name[:1].isalpha() else f"x{name}"
    while name in taken:
        name += "_"
    return name


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _cpp_string(text: str) -> str:
    """Octal escapes have a fixed length, so no character after one can extend it."""
    plain = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}" for byte in text.encode()
    )
    return f'"{"".join(plain)}"'
