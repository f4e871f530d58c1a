"""Connect Four, from two random opening moves.

Each turn a bot is sent the board as one line: seven columns, bottom first, with `x` for its own discs, `o` for
the other's and `.` for room. It replies with a column, from 0.
"""

import random

from heurika import Forfeit

COLUMNS, ROWS = 7, 6


def open_columns(board):
    return [number for number, column in enumerate(board) if len(column) < ROWS]


def makes_four(board, column):
    """Whether the column's top disc completes a line."""
    row, disc = len(board[column]) - 1, board[column][-1]

    def run(across, up):
        x, y = column + across, row + up
        while 0 <= x < COLUMNS and 0 <= y < len(board[x]) and board[x][y] == disc:
            x, y = x + across, y + up
        return max(abs(x - column), abs(y - row)) - 1

    return any(run(across, up) + run(-across, -up) >= 3 for across, up in ((1, 0), (0, 1), (1, 1), (1, -1)))


def turns(match, players):
    """Yields the board, with the seats as discs, and the column just played."""
    board, opening = [""] * COLUMNS, random.Random(match.seed)
    for turn in range(COLUMNS * ROWS):
        seat = turn % 2
        column = opening.randrange(COLUMNS) if turn < 2 else ask(players[seat], seat, board, turn)
        board[column] += str(seat)
        yield board, column
        if makes_four(board, column):
            return


def ask(player, seat, board, turn):
    as_seen = str.maketrans("01", "ox" if seat else "xo")
    player.send(" ".join(column.translate(as_seen).ljust(ROWS, ".") for column in board))
    reply = player.receive(f"move {turn + 1}")
    if reply not in map(str, open_columns(board)):
        raise Forfeit(seat, f"at move {turn + 1}, '{reply}' is not an open column")
    return int(reply)


def referee(match, players):
    *_, (board, column) = turns(match, players)
    return [int(makes_four(board, column) and board[column][-1] == seat) for seat in "01"]


def picture(match, players, names):
    colours = {"0": "#e08a1e", "1": "#3b62e0", ".": "#eef0f4"}
    for board, _ in turns(match, players):
        discs = (
            f'<circle cx="{x + 0.5}" cy="{ROWS - y - 0.5}" r="0.42" fill="{colours[disc]}"/>'
            for x, column in enumerate(board)
            for y, disc in enumerate(column.ljust(ROWS, "."))
        )
        yield f'<svg viewBox="0 0 {COLUMNS} {ROWS}">{"".join(discs)}</svg>'
