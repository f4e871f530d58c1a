"""The scripted player and saved policies, each against a rival that passes and against the scripted player.

    python benchmarks/farm_strength.py [POLICY.safetensors ...] [--games 64]

By default the policy is the shipped one. The games are the simulator's, on seeds that no training saw.
"""

import argparse

import numpy as np

from heurika.analysis.intervals import Estimate, estimate, estimate_share
from heurika.contests.farm.batch import Script, Seat
from heurika.contests.farm.environment import View
from heurika.contests.farm.learnt.weights import SHIPPED, load_policy
from heurika.contests.farm.rules import STEPS
from heurika.contests.farm.simulator.games import money, new_games, no_actions, step
from heurika.learning.device import choose_device
from heurika.policies.policy import Policy

FIRST_SEED = 2_110_000_000


def play(policy: Policy | None, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The money by seat in the contested games, and in the others."""
    games, actions, script = (
        new_games(range(FIRST_SEED, FIRST_SEED + 2 * count)),
        no_actions(2 * count),
        Script(),
    )
    own, rival = View(games, 0), Seat(games[:count], 1)
    for _ in range(STEPS):
        if policy is None:
            script.play(own, actions)
        else:
            own.order(policy(own.observe(), own, greedy=True), actions)
        script.play(rival, actions)
        step(games, actions)
    return money(games[:count]), money(games[count:])


def shown(figure: Estimate, form: str) -> str:
    return f"{figure[0]:{form}} ({figure[1]:{form}} to {figure[2]:{form}})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("policies", nargs="*", default=[str(SHIPPED)])
    parser.add_argument("--games", type=int, default=64)
    arguments = parser.parse_args()
    choose_device("cpu", threads=1)
    for name in ("", *arguments.policies):
        contested, alone = play(load_policy(name) if name else None, arguments.games)
        lead = contested[:, 0] - contested[:, 1]
        alone_money, contested_money, mean_lead = (
            shown(estimate(own.tolist()), ",.0f") for own in (alone[:, 0], contested[:, 0], lead)
        )
        wins = shown(estimate_share(((np.sign(lead) + 1) / 2).tolist()), ".0%")
        print(
            f"{name or 'scripted'}: alone {alone_money}; contested {contested_money}, lead {mean_lead}, wins {wins}"
        )


if __name__ == "__main__":
    main()
