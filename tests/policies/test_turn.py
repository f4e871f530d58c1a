import numpy as np
import pytest

from heurika.errors import HeurikaError
from heurika.policies import Shadow, Slot, Spec, budget, capacity, exclusive
from heurika.policies.turn import Turn, batch_shadow, joined_shadow

SPEC = Spec([Slot(4), Slot(3, fallback=1), Slot(4), Slot(4)], features=1)


def turn_of(shadow, count=1):
    return Turn(SPEC, np.tile(SPEC.exists, (count, 1, 1)), np.ones((count, 4), bool), shadow)


def execute(declared, intents):
    return turn_of(batch_shadow(declared, SPEC, 1)).execute(np.array([intents]))[0].tolist()


def test_ready_made_limits():
    assert execute(budget([0, 0.1, 0.2, 5], 0.3), [1, 2, 1, 0]) == [1, 2, 0, 0]
    assert execute(budget([0, -2, 2, 5], 0), [2, 1, 2, 2]) == [0, 1, 2, 0]
    assert execute(exclusive([-1, 0, 1, 1]), [2, 2, 3, 1]) == [2, 1, 0, 0]
    assert execute(exclusive([0, 1, 2, 3]), [1, 1, 1, 1]) == [1, 0, 2, 3]
    assert execute(capacity([-1, 0, 1, 1], [1, 3], [0, 1, 1, 2]), [3, 2, 2, 1]) == [3, 2, 0, 1]
    assert execute([exclusive([-1, 0, 1, 2]), budget([0, 0, 2, 2], 3)], [2, 1, 3, 1]) == [2, 1, 0, 0]
    assert execute(budget([[0, 1, 1, 3], [1, 0, 1], [0, 0, 9, 9], [0, 1, 1, 1]], 3), [3, 2, 1, 1]) == [
        3,
        1,
        1,
        0,
    ]


def test_the_kernel_the_masks_and_a_naive_shadow_agree(purse):
    class Stepwise(Shadow):
        """Hides the ledger's executor."""

        def allowed(self, slot):
            return self.state.allowed(slot)

        def apply(self, slot, choices):
            self.state.apply(slot, choices)

        def take(self, rows):
            return Stepwise(self.state.take(rows))

    random, count = np.random.default_rng(0), 300
    money, intents = random.integers(7, size=count), random.integers(-1, 5, (count, 4))
    masks = (random.random((count, 4, 4)) < 0.7) & SPEC.exists | (np.arange(4) == 0)
    turn = Turn(SPEC, masks, random.random((count, 4)) < 0.8, purse(money))
    turn.masks[:] = np.where(turn.active[..., None], masks, SPEC.idle)
    expected = turn.execute(intents)
    assert ((expected * turn.active).sum(1) <= money).all() and (expected != intents).any()
    for shadow in (
        batch_shadow(budget(range(4), money), SPEC, count),
        Stepwise(batch_shadow(budget(range(4), money), SPEC, count)),
        joined_shadow([budget(list(range(4)), own) for own in money], SPEC),
        joined_shadow([purse(np.array([own])) for own in money], SPEC),
    ):
        assert (turn._replace(shadow=shadow).execute(intents) == expected).all()


def test_a_repair_comes_before_the_fallback_and_the_environments_state_is_left_alone(purse):
    class Haggling(purse):
        def repair(self, slot, intents):
            return intents - 1

    money = np.array([4])
    assert turn_of(Haggling(money)).execute(np.array([[3, 2, 3, 1]])).tolist() == [[3, 1, 0, 0]]
    assert money == 4


def test_a_collision_is_laid_at_the_slot_that_took_the_target():
    turn, intents = (
        turn_of(batch_shadow(capacity([-1, -1, 0, 1], [1, 0]), SPEC, 2), 2),
        np.array([[0, 2, 3, 2], [2, 0, 2, 2]]),
    )
    assert np.argwhere(turn.collisions(intents, turn.execute(intents))).tolist() == [[0, 2], [0, 3], [1, 3]]


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        (budget([1, 2], 3), r"table of the shape \[2\]"),
        (capacity([0, 1, 2, 3], [1, 1]), "does not serve 4 targets"),
        (budget([1, 1, 1, 1], 2), "Nothing is legal for slot 2"),
        (3, "returned a int"),
    ],
)
def test_a_wrong_declaration_is_explained(declared, message):
    with pytest.raises(HeurikaError, match=message):
        execute(declared, [0, 0, 0, 0])
