"""A match as frames: the picture as it sharpens, and who answered what."""

import io
from base64 import b64encode
from collections.abc import Iterator, Sequence
from html import escape

from heurika.contests.buzzer.extra import require_extra
from heurika.contests.buzzer.pixels import CLASSES, SIDE, SIZES, Pixels
from heurika.contests.buzzer.rules import Battle, Question, Reply
from heurika.game import Match
from heurika.problem import Channel

WIDTH, PICTURES_Y = 750, 48
LARGE, THUMB = 224, 96  # sides of the picture in play, and of those over the table
NAMES_X, SCORES_X, TABLE_X, COLUMN = 8, 210, 292, 100
TABLE_Y, ROW = 326, 30
INK, FAINT, RIGHT, WRONG = "#1a2233", "#8a94a0", "#15803d", "#c62828"


def illustrate(match: Match, players: Sequence[Channel], names: Sequence[str]) -> Iterator[str]:
    """A frame for each turn, and one that shows the answer."""
    require_extra()
    battle, number = Battle(match, players), 0
    for question in battle.play():
        size = question.replies[-1].size
        number += size == SIZES[0]
        table = _table(question, size, names, battle.scores)
        yield _frame(
            f"Question {number}, at {size} \N{MULTIPLICATION SIGN} {size}",
            question.views[size],
            table,
            len(names),
        )
        locked_out = sum(reply.answer is not None for reply in question.replies)
        if question.winner is not None or size == SIDE or locked_out == len(question.order):
            winner = "nobody" if question.winner is None else names[question.winner]
            title = f"Question {number}: {_spoken(question.label)}. A point for {winner}"
            yield _frame(title, question.views[SIDE], table, len(names))


def _frame(title: str, pixels: Pixels, table: str, rows: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {TABLE_Y + rows * ROW}" font-size="15" '
        f'font-family="system-ui, sans-serif" fill="{INK}">'
        f'<text x="8" y="32" font-size="22" font-weight="600">{escape(title)}</text>'
        f"{_image(pixels, 8, PICTURES_Y, LARGE)}{table}</svg>"
    )


def _table(question: Question, size: int, names: Sequence[str], scores: Sequence[int]) -> str:
    """A row for each bot in the order of play, and a column for each size."""
    parts = [_word("score", SCORES_X, TABLE_Y - ROW, FAINT)]
    for stage, own in enumerate(SIZES):
        x = TABLE_X + stage * COLUMN
        parts.append(_word(str(own), x, TABLE_Y - ROW, FAINT))
        if own <= size:
            parts.append(_image(question.views[own], x - THUMB // 2, PICTURES_Y + LARGE - THUMB, THUMB))
    for row, seat in enumerate(question.order):
        y = TABLE_Y + row * ROW
        name = names[seat] if len(names[seat]) <= 20 else f"{names[seat][:19]}\N{HORIZONTAL ELLIPSIS}"
        parts.append(f'<path d="M{NAMES_X} {y - 20}H{WIDTH}" stroke="#e3e7ed"/>')
        parts.append(f'<text x="{NAMES_X}" y="{y}" font-weight="600">{escape(name)}</text>')
        parts.append(_word(str(scores[seat]), SCORES_X, y, INK))
        parts += [_deed(reply, question.label, y) for reply in question.replies if reply.seat == seat]
    return "".join(parts)


def _deed(reply: Reply, label: int, y: int) -> str:
    x = TABLE_X + SIZES.index(reply.size) * COLUMN
    if reply.answer is None:
        return _word("pass", x, y, FAINT)
    mark, colour = ("\N{CHECK MARK}", RIGHT) if reply.answer == label else ("\N{BALLOT X}", WRONG)
    return _word(f"{mark} {_spoken(reply.answer)}", x, y, colour)


def _word(text: str, x: int, y: int, colour: str) -> str:
    return f'<text x="{x}" y="{y}" fill="{colour}" text-anchor="middle">{text}</text>'


def _spoken(label: int) -> str:
    return CLASSES[label].replace("_", " ")


def _image(pixels: Pixels, x: int, y: int, side: int) -> str:
    from PIL import Image

    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
    return (
        f'<image x="{x}" y="{y}" width="{side}" height="{side}" style="image-rendering: pixelated" '
        f'href="data:image/png;base64,{b64encode(png.getvalue()).decode()}"/>'
    )
