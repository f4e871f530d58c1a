import random

from rules import makes_four, open_columns


def read_board(line):
    return [column.rstrip(".") for column in line.split()]


class Random:
    def act(self, lines):
        return random.choice(open_columns(read_board(lines[-1])))


class Playouts:
    """Plays each column out at random a few times, and leans towards the centre."""

    def __init__(self, playouts, centre):
        self.playouts, self.centre = playouts, centre

    def act(self, lines):
        board = read_board(lines[-1])

        def worth(column):
            wins = sum(play_out(list(board), column) for _ in range(self.playouts))
            return wins / self.playouts - self.centre * abs(column - 3) / 3

        return max(open_columns(board), key=worth)


def play_out(board, column):
    """Sooner counts for more, so that a win at hand is taken and a loss at hand is stopped."""
    disc, worth = "x", 1.0
    while True:
        board[column] += disc
        if makes_four(board, column):
            return worth
        if not (choices := open_columns(board)):
            return 0.0
        column, disc, worth = random.choice(choices), "o" if disc == "x" else "x", -0.9 * worth
