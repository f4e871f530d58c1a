"""Our bot. It answers when that raises its chance of the match, over all that it believes of an opponent."""

from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING

from heurika.contests.buzzer.bots import ModelBot
from heurika.contests.buzzer.playbook import Playbook
from heurika.stopping.induction import Floats

if TYPE_CHECKING:
    from heurika.contests.buzzer.sight import Sight


class Planner(ModelBot):
    """It starts each match knowing nothing of the others, and learns their habits by Bayes' rule."""

    def __init__(self, weights: str = "") -> None:
        super().__init__(weights)
        self._playbook = playbook = _playbook(self.sight)
        self.beliefs: defaultdict[int, Floats] = defaultdict(lambda: playbook.prior)  # by seat
        self._latest = (-1, -1, 0.0)  # our latest look: questions left, stage and confidence

    def should_answer(self, stage: int, confidence: float) -> bool:
        """Among several rivals, one who must be forestalled is reason enough. With none, it waits."""
        self._latest = self.questions_left, stage, confidence
        return any(self._gain(rival, stage, confidence) > 0 for rival in self.rivals)

    def notice(self, deed: str, seat: int, stage: int) -> None:
        """Only a race shows a habit: after a miss, anyone may play otherwise."""
        questions_left, looked, confidence = self._latest
        order = self._order(seat)
        if (
            seat != self.seat
            and not self.misses
            and (questions_left, looked) == (self.questions_left, stage - order)
        ):
            belief = self.beliefs[seat] * self._playbook.likelihood(deed, order, stage, confidence)
            self.beliefs[seat] = belief / belief.sum()

    def _gain(self, rival: int, stage: int, confidence: float) -> float:
        race = self.scores[self.seat], self.scores[rival], self.points, self.questions_left
        return float(self.beliefs[rival] @ self._playbook.gain(race, self._order(rival), stage, confidence))

    def _order(self, rival: int) -> int:
        return int(self.order.index(rival) < self.order.index(self.seat))


@cache
def _playbook(sight: "Sight") -> Playbook:
    return Playbook(*sight.models.experience)
