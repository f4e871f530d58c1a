"""A program as C++17 that includes nothing and allocates nothing."""

import re
from collections.abc import Mapping
from importlib.resources import files
from textwrap import indent

from heurika.export.network.loops import function_for
from heurika.export.network.packing import Packing
from heurika.export.network.program import Buffer, Port, Program, Stage, Step, View
from heurika.export.network.quantising import Stored
from heurika.export.network.scratch import lay_out


def runtime() -> str:
    """What all networks in a source file share. It may stand in one twice."""
    return "".join(files(__package__).joinpath(name).read_text() for name in ("kernels.hpp", "unpacking.hpp"))


def optimised(source: str) -> str:
    """With no -O on the command line, asks for it for this source alone."""
    when = "#if !defined(__OPTIMIZE__) && !defined(__clang__)"
    return (
        f'{when}\n#pragma GCC push_options\n#pragma GCC optimize("O2")\n#endif\n'
        f"{source}{when}\n#pragma GCC pop_options\n#endif\n"
    )


def identifier(name: str) -> str:
    plain = re.sub(r"\W", "_", name, flags=re.ASCII)
    return plain if plain[0].isalpha() and plain not in _TAKEN else f"net_{plain}"


_TAKEN = {
    "main",
    "heurika",
    "std",
    "default",
    "new",
    "export",
    "template",
    "class",
    "case",
    "short",
    "long",
    "int",
}


def write_cpp(name: str, program: Program, weights: Mapping[Buffer, Stored], packing: Packing) -> str:
    """The namespace `name`, with the function `forward`. It needs `runtime()` before it."""
    writer = _Writer(program)
    ports = [*program.inputs, *program.outputs]
    preparation = []
    for buffer in program.buffers:
        if stored := weights.get(buffer):
            arguments = ", ".join(map(str, (writer.address(buffer), *stored.counts)))
            preparation.append(f"packed.{stored.precision}({arguments});")
        elif buffer.stage == Stage.CONSTANT:
            preparation += map(writer.call, buffer.steps)
    shared, by_rows = ([*map(writer.call, program.steps(stage))] for stage in (Stage.SHARED, Stage.ROW))
    moves = [
        f"{writer.names[port.buffer]} += rows * {port.buffer.size};" for port in ports if not port.is_shared
    ]

    def parameters(names: list[str]) -> str:
        return ", ".join(
            f"{'const ' if port in program.inputs else ''}{port.kind}* {name}"
            for port, name in zip(ports, names, strict=True)
        )

    arguments = [*writer.names.values()]
    public = [identifier(port.name) + "_" * (port.name == "batch") for port in ports]
    lines = [
        f"namespace heurika::{name}_steps {{",
        f"alignas(64) inline float memory[{max(writer.layout.size, 1)}];",
        "",
        *(
            f"HEURIKA_STEP({own}, {form[0]}) {{\n{indent(form[1], '  ')}\n}}"
            for form, own in writer.forms.items()
        ),
        "",
        "inline bool prepare(const char16_t* text) {",
        f"  [[maybe_unused]] Unpacker<{packing.arguments}> packed(text);",
        *(f"  {line}" for line in preparation),
        "  return true;",
        "}",
        "",
        f"inline void forward(long batch, {parameters(arguments)}) {{",
        *(f"  {line}" for line in shared),
        "  for (long rows; batch > 0; batch -= rows) {",
        f"    rows = batch < {writer.layout.rows} ? batch : {writer.layout.rows};",
        *(f"    {line}" for line in (*by_rows, *moves)),
        "  }",
        "}",
        "",
        f'inline const char16_t weights[] = uR"({packing.pack(b"".join(own.data for own in weights.values()))})";',
        f"}}  // namespace heurika::{name}_steps",
        "",
        f"namespace {name} {{",
        *(
            f"inline constexpr int {own}_size = {port.buffer.size};"
            for own, port in zip(public, ports, strict=True)
        ),
        "",
        *(f"// {port.describe()}" for port in ports),
        f"inline void forward(int batch, {parameters(public)}) {{",
        f"  [[maybe_unused]] static const bool ready = heurika::{name}_steps::prepare(heurika::{name}_steps::weights);",
        f"  heurika::{name}_steps::forward(batch, {', '.join(public)});",
        "}",
        f"}}  // namespace {name}",
    ]
    return "\n".join(lines) + "\n"


class _Writer:
    """Writes calls, and collects the functions that they need."""

    def __init__(self, program: Program) -> None:
        ports: list[Port] = [*program.inputs, *program.outputs]
        self.layout = lay_out(program)
        self.names = {port.buffer: f"port{number}" for number, port in enumerate(ports)}
        self.types = {port.buffer: port.kind for port in ports}
        self.forms: dict[tuple[str, str], str] = {}

    def address(self, place: Buffer | View) -> str:
        buffer, offset = (place.buffer, place.offset) if isinstance(place, View) else (place, 0)
        offset += self.layout.offsets.get(buffer, 0)
        return self.names.get(buffer, "memory") + (f" + {offset}" if offset else "")

    def call(self, step: Step) -> str:
        parameters, body, views = function_for(step, self.types)
        name = self.forms.setdefault((parameters, body), f"Step{len(self.forms)}")
        rows = "rows" if step.target.buffer.stage == Stage.ROW else "1"
        return f"run<{name}>({', '.join([rows, *map(self.address, views)])});"
