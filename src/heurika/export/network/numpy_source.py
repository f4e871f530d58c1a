"""A program as a Python module that needs only NumPy. Every buffer is an array [row, element]."""

import keyword
import math
from collections.abc import Mapping, Sequence
from importlib.resources import files
from itertools import count

from heurika.export.network.packing import Packing
from heurika.export.network.program import (
    Apply,
    Buffer,
    Expression,
    Fold,
    Lookup,
    Port,
    Program,
    Stage,
    Step,
    View,
)
from heurika.export.network.quantising import Stored

_FUNCTIONS = {
    "add": "({} + {})",
    "sub": "({} - {})",
    "mul": "({} * {})",
    "div": "np.divide({}, {})",
    "max": "np.maximum({}, {})",
    "min": "np.minimum({}, {})",
    "less": "np.float32({} < {})",
    "at_most": "np.float32({} <= {})",
    "equal": "np.float32({} == {})",
    "where": "np.where({}, {}, {})",
    **{name: f"np.{name}({{}})" for name in ("abs", "floor", "sqrt", "exp", "log", "tanh", "sin", "cos")},
}
_TYPES = {"float": "np.float32", "int": "np.int64", "bool": "bool"}


def write_numpy(program: Program, weights: Mapping[Buffer, Stored], packing: Packing) -> str:
    """The function `forward`, which takes and returns what the network does, as arrays."""
    writer = _Writer(program)
    runtime = files(__package__).joinpath("numpy_runtime.py").read_text().partition("\n")[2]
    parameters = [f"{port.name}_" if _is_taken(port.name) else port.name for port in program.inputs]
    by_rows = next(port for port in program.inputs if not port.is_shared)
    body = [
        *(writer.entry(port, name) for port, name in zip(program.inputs, parameters, strict=True)),
        f"_rows = len({writer.names[by_rows.buffer]})",
        *writer.filling(Stage.SHARED),
        *writer.filling(Stage.ROW),
        f"return {', '.join(map(writer.exit, program.outputs))}",
    ]
    text = packing.pack(b"".join(own.data for own in weights.values()))
    lines = [
        runtime,
        "",
        f"_packed = Unpacker({packing.arguments}, r'''{text}''')",
        *(
            f"{writer.names[buffer]} = _packed.{own.precision}({', '.join(map(str, own.counts))})[None]"
            for buffer, own in weights.items()
        ),
        'with np.errstate(all="ignore"):',
        *(f"    {line}" for line in writer.filling(Stage.CONSTANT) or ["pass"]),
        "\n",
        '@np.errstate(all="ignore")',
        f"def forward({', '.join(parameters)}):",
        *(f"    {line}" for line in body),
    ]
    return "\n".join(lines) + "\n"


def _is_taken(name: str) -> bool:
    return (
        keyword.iskeyword(name)
        or name in ("np", "len", "as_rows", "view", "lookup", "product")
        or name.startswith("_")
    )


class _Writer:
    def __init__(self, program: Program) -> None:
        self.program = program
        buffers = dict.fromkeys([*(port.buffer for port in program.inputs), *program.buffers])
        self.names = {buffer: f"_{number}" for number, buffer in enumerate(buffers)}

    def entry(self, port: Port, parameter: str) -> str:
        """A wrong shape fails here, by name, before it can be read as other rows."""
        checked = f"as_rows({parameter}, {port.name!r}, {port.shape}, {port.batch_axis})"
        return f"{self.names[port.buffer]} = {checked}"

    def exit(self, port: Port) -> str:
        rows = f"{self.names[port.buffer]}.reshape({(-1, *port.row_shape)})"
        rows = rows if port.kind == "float" else f"{rows}.astype({_TYPES[port.kind]})"
        return f"np.moveaxis({rows}, 0, {port.batch_axis})" if port.batch_axis else rows

    def filling(self, stage: Stage) -> list[str]:
        lines = []
        for buffer in self.program.buffers:
            if buffer.stage == stage and buffer.steps:
                rows = "_rows" if stage == Stage.ROW else 1
                lines.append(f"{self.names[buffer]} = np.empty(({rows}, {buffer.size}), np.float32)")
                lines += (line for step in buffer.steps for line in self._statements(step))
        return lines

    def _statements(self, step: Step) -> list[str]:
        lines: list[str] = []
        names: dict[Expression, str] = {}
        numbers = count()

        def name(part: Expression) -> str:
            if isinstance(part, float):
                return f"np.float32({part if math.isfinite(part) else repr(str(part))})"
            if part not in names:
                own = text(part)
                names[part] = f"_t{next(numbers)}"
                lines.append(f"{names[part]} = {own}")
            return names[part]

        def text(part: View | Apply | Fold | Lookup) -> str:
            match part:
                case View():
                    return self._view(part)
                case Apply(function, operands):
                    return _FUNCTIONS[function].format(*map(name, operands))
                case Lookup(table, indices):
                    return f"lookup({', '.join(map(name, (table, *indices)))})"
                case Fold() if part.factors:
                    return self._product(*part.factors, len(step.target.shape))
                case Fold(reduction, term, sizes):
                    return f"{name(term)}.{reduction}({tuple(range(-len(sizes), 0))})"

        target, value = self._view(step.target), name(step.value)
        if step.is_running_sum:
            return [
                *lines,
                f"_sums = {target}",
                f"np.broadcast_to({value}, _sums.shape).cumsum(-1, out=_sums)",
            ]
        return [*lines, f"{target}[...] = {value}"]

    def _view(self, view: View, axes: Sequence[int] | None = None) -> str:
        axes = range(len(view.shape)) if axes is None else axes
        shape, strides = (
            tuple(view.shape[axis] for axis in axes),
            tuple(4 * view.strides[axis] for axis in axes),
        )
        return f"view({self.names[view.buffer]}, {shape}, {strides}, {4 * view.offset})"

    def _product(self, left: View, right: View, rank: int) -> str:
        """As stacked matrices [row, group, m, k] and [row, group, k, n], for the sake of BLAS."""
        folded = [*range(rank, len(left.shape))]
        m = [axis for axis in range(rank) if not right.strides[axis]]
        n = [axis for axis in range(rank) if not left.strides[axis] and axis not in m]
        groups = [axis for axis in range(rank) if axis not in m + n]

        def matrices(view: View, *parts: list[int]) -> str:
            sizes = (math.prod(view.shape[axis] for axis in part) for part in parts)
            return f"{self._view(view, [axis for part in parts for axis in part])}.reshape{(-1, *sizes)}"

        order = groups + m + n
        product = f"product({matrices(left, groups, m, folded)}, {matrices(right, groups, folded, n)})"
        shape = (-1, *(left.shape[axis] for axis in order))
        return (
            f"{product}.reshape({shape}).transpose({(0, *(order.index(axis) + 1 for axis in range(rank)))})"
        )
