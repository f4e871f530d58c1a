"""The grid that judge and solvers share. Pure Python.

Vertex `SIDE * i + j` lies in row i and column j. A *line* is a row (0 to 29) or a column (30 to 59), and
edge `SPAN * line + p` joins the line's vertices p and p + 1.
"""

from collections.abc import Iterator

SIDE = 30
SPAN = SIDE - 1
VERTICES = SIDE * SIDE
LINES = 2 * SIDE
EDGES = LINES * SPAN
QUERIES = 1000

SHORTEST, LONGEST = 1000, 9000  # an edge's length
MIDDLE = (SHORTEST + LONGEST) // 2
MIN_SPREAD, MAX_SPREAD = 100, 2000  # the statement's D: how far an edge may lie from its base
NOISE = 0.1  # a reported length is off by up to this share
DECAY = 0.998  # what a query weighs against the next


def _steps(i: int, j: int) -> Iterator[tuple[str, tuple[int, int]]]:
    vertex, across, down = SIDE * i + j, SPAN * i + j, SPAN * (SIDE + j) + i
    if i > 0:
        yield "U", (vertex - SIDE, down - 1)
    if i < SPAN:
        yield "D", (vertex + SIDE, down)
    if j > 0:
        yield "L", (vertex - 1, across - 1)
    if j < SPAN:
        yield "R", (vertex + 1, across)


STEPS = [dict(_steps(i, j)) for i in range(SIDE) for j in range(SIDE)]
"""[vertex][move]: the vertex that the move reaches, and the edge that it takes."""


def manhattan(source: int, target: int) -> int:
    return abs(source // SIDE - target // SIDE) + abs(source % SIDE - target % SIDE)


def corner_path(source: int, target: int) -> str:
    """A path with the fewest edges: up or down, then across."""
    down, right = target // SIDE - source // SIDE, target % SIDE - source % SIDE
    return "D" * down + "U" * -down + "R" * right + "L" * -right


def spell(source: int, edges: list[int]) -> str:
    """The moves that take `edges` in turn."""
    moves = []
    for edge in edges:
        for move, (vertex, taken) in STEPS[source].items():
            if taken == edge:
                moves.append(move)
                source = vertex
                break
    return "".join(moves)
