"""The state of a match, as a player follows it from the referee's lines."""

from abc import ABC, abstractmethod

from heurika.contests.buzzer.pixels import NUMBER_OF, SIZES

LAST = len(SIZES) - 1


class Listener(ABC):
    """A stage is a place in SIZES."""

    seat: int
    points: int  # that win the match
    questions_left: int  # after the one in play
    scores: list[int]
    order: list[int]
    used: list[int]
    misses: dict[int, int]  # by the seat that is locked out

    def act(self, lines: list[str]) -> str:
        *news, look = lines
        self.follow(news)
        _, size, pixels = look.split(" ")
        return self.reply(SIZES.index(int(size)), pixels)

    def follow(self, lines: list[str]) -> None:
        for line in lines:
            match line.split():
                case ["pass", seat, size]:
                    self.notice("pass", int(seat), SIZES.index(int(size)))
                case ["wrong", seat, size, name]:
                    self.notice("wrong", int(seat), SIZES.index(int(size)))
                    self.misses[int(seat)] = NUMBER_OF[name]
                case ["right", seat, size, _]:
                    self.notice("right", int(seat), SIZES.index(int(size)))
                    self.scores[int(seat)] += 1
                case ["question", *order]:
                    self.order = [*map(int, order)]
                    self.misses = {}
                    self.questions_left -= 1
                case ["used", *names]:
                    self.used = [NUMBER_OF[name] for name in names]
                case ["start", *numbers]:
                    self.seat, players, self.points, self.questions_left = map(int, numbers)
                    self.scores = [0] * players

    @property
    def rivals(self) -> list[int]:
        """The other seats that may still answer this question."""
        return [seat for seat in self.order if seat != self.seat and seat not in self.misses]

    def notice(self, deed: str, seat: int, stage: int) -> None:  # noqa: B027
        """Called for each reply, before the state takes it in."""

    @abstractmethod
    def reply(self, stage: int, pixels: str) -> str: ...
