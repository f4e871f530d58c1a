"""The referee. What it sends, with seats counted from 0:

start SEAT PLAYERS POINTS QUESTIONS   once: the match ends at so many points, or after so many questions
question SEAT...                      a new question, and the order of play
used CLASS...                         the classes that it cannot be
look SIZE HEX                         reply `pass` or a class; HEX has the RGB bytes, row by row
pass SEAT SIZE                        what each bot did, this one included
wrong SEAT SIZE CLASS
right SEAT SIZE CLASS                 it scores 1, and the question ends
nobody CLASS                          the question ends with no point
"""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from heurika.contests.buzzer import ARCHIVE
from heurika.contests.buzzer.images import read_album
from heurika.contests.buzzer.pixels import CLASSES, SIZES, Pixels, block_means, class_named
from heurika.game import Ending, Forfeit, Match
from heurika.problem import Channel

POINTS = 3
QUALIFIER_QUESTIONS = 10
MOST_QUESTIONS = len(CLASSES)  # of a match to POINTS, so that bots which never score come to an end


class Deck(NamedTuple):
    views: dict[int, Pixels]  # by size, every picture
    rows: dict[int, list[int]]  # by class, its pictures


class Reply(NamedTuple):
    seat: int
    size: int
    answer: int | None  # None is a pass


class Question(NamedTuple):
    label: int
    views: dict[int, Pixels]  # by size
    order: list[int]
    replies: list[Reply]  # so far

    @property
    def winner(self) -> int | None:
        return next((reply.seat for reply in self.replies if reply.answer == self.label), None)


class Battle:
    def __init__(self, match: Match, players: Sequence[Channel]) -> None:
        self._deck, self._players = load_deck(match.settings.get("images", ARCHIVE)), players
        is_qualifier = match.stage == "qualifier"
        self._points, self._questions = (
            (QUALIFIER_QUESTIONS,) * 2 if is_qualifier else (POINTS, MOST_QUESTIONS)
        )
        # Two streams, so that bots which change seats get the same pictures, however they play.
        self._cards, self._ties = (random.Random(f"{own} {match.seed}") for own in ("cards", "ties"))
        self._gone: set[int] = set()  # seats that forfeited a match which the others play on
        self.used = match.carried.split()
        self.scores = [0] * len(players)

    def play(self) -> Iterator[Question]:
        """Gives the question in play after each of its turns."""
        for seat, player in enumerate(self._players):
            player.send(f"start {seat} {len(self._players)} {self._points} {self._questions}")
        for _ in range(self._questions):
            question = self._draw()
            self._tell(f"question {' '.join(map(str, question.order))}")
            self._tell(" ".join(["used", *self.used]))
            yield from self._ask(question)
            self.used.append(CLASSES[question.label])
            if max(self.scores) == self._points:
                return

    def _draw(self) -> Question:
        used = set(self.used)
        labels = [label for label in self._deck.rows if CLASSES[label] not in used]
        if not labels:
            self.used, labels = [], list(self._deck.rows)
        label = self._cards.choice(labels)
        row = self._cards.choice(self._deck.rows[label])
        seats = [seat for seat in range(len(self._players)) if seat not in self._gone]
        self._ties.shuffle(seats)
        order = sorted(seats, key=self.scores.__getitem__)
        return Question(label, {size: views[row] for size, views in self._deck.views.items()}, order, [])

    def _ask(self, question: Question) -> Iterator[Question]:
        waiting = list(question.order)
        for size in SIZES:
            look = f"look {size} {question.views[size].tobytes().hex()}"
            for seat in tuple(waiting):
                answer = self._answer(seat, size, look)
                question.replies.append(Reply(seat, size, answer))
                if answer == question.label:
                    self.scores[seat] += 1
                    self._tell(f"right {seat} {size} {CLASSES[answer]}")
                    yield question
                    return
                self._tell(
                    f"pass {seat} {size}" if answer is None else f"wrong {seat} {size} {CLASSES[answer]}"
                )
                if answer is not None or seat in self._gone:
                    waiting.remove(seat)
            yield question
            if not waiting:
                break
        self._tell(f"nobody {CLASSES[question.label]}")

    def _answer(self, seat: int, size: int, look: str) -> int | None:
        try:
            self._players[seat].send(look)
            reply = self._players[seat].receive(f"the turn at {size} pixels").strip()
        except Forfeit:
            if len(self._players) - len(self._gone) <= 2:
                raise
            self._gone.add(seat)
            return None
        if reply.lower() == "pass":
            return None
        if (answer := class_named(reply)) is None:
            raise Forfeit(seat, f"{reply[:40]!r} is neither `pass` nor one of the 40 classes.")
        return answer

    def _tell(self, line: str) -> None:
        for seat, player in enumerate(self._players):
            if seat not in self._gone:
                player.send(line)


def referee(match: Match, players: Sequence[Channel]) -> Ending:
    battle = Battle(match, players)
    for _ in battle.play():
        pass
    return Ending(battle.scores, " ".join(battle.used))


def load_deck(images: str) -> Deck:
    """A process reads the pictures once, unless they change."""
    path = Path(images).expanduser()
    return _read_deck(path, (path.absolute(), path.stat().st_mtime_ns) if path.exists() else None)


@lru_cache(maxsize=1)
def _read_deck(path: Path, edition: object) -> Deck:
    images, labels = read_album(path, "test")
    rows = {int(label): np.flatnonzero(labels == label).tolist() for label in np.unique(labels)}
    return Deck({size: block_means(images, size) for size in SIZES}, rows)
