"""The travelling repairman: from town 0, visit every town so that the sum of their waiting times is least.

    heurika distill --solver anneal --seed-param seed --teachers 2 --seeds 1000-1999 \
        --state repairman:Route --time 120 -o route.safetensors
"""

import math
import random
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from heurika import WrongAnswer

TOWNS = 20


def generate(seed):
    rng = random.Random(seed)
    return "".join(f"{rng.randint(-100, 100)} {rng.randint(-100, 100)}\n" for _ in range(TOWNS))


def read_towns(input):
    return [complex(*map(int, line.split())) for line in input.strip().splitlines()]


def waiting(towns, order):
    return sum(accumulate(round(abs(towns[a] - towns[b])) for a, b in pairwise([0, *order])))


def judge(input, output):
    towns = read_towns(input)
    if sorted(output.split()) != sorted(map(str, range(1, len(towns)))):
        raise WrongAnswer("Print each town but 0 once.")
    return waiting(towns, [int(word) for word in output.split()])


def nearest(input):
    """The greedy rule: go to the nearest town that is still waiting."""
    route = Route.start(input)
    while not route.is_done():
        route = route.advance(min(route.legal_actions(), key=abs(route.ways()).item))
    return route.write_answer(route.order)


def anneal(input, iterations, seed):
    """The teacher. It counts moves, not seconds, so it always repeats itself."""
    towns, rng = read_towns(input), random.Random(seed)
    order = [int(word) for word in nearest(input).split()]
    cost = waiting(towns, order)
    for iteration in range(iterations):
        i, j = sorted(rng.sample(range(len(towns)), 2))
        part, turn = order[i:j], rng.randint(-2, 2)
        tried = order[:i] + (part[turn:] + part[:turn] if turn else part[::-1]) + order[j:]
        new_cost = waiting(towns, tried)
        if new_cost < cost - 100 * (1 - iteration / iterations) * math.log(1 - rng.random()):
            order, cost = tried, new_cost
    return " ".join(map(str, order))


class Route(NamedTuple):
    """The state: an action is the next town, and both tables have a row for each town."""

    towns: np.ndarray  # complex
    order: tuple = ()

    @classmethod
    def start(cls, input):
        return cls(np.array(read_towns(input)))

    def features(self):
        return np.column_stack([self.towns.real, self.towns.imag])

    def observe(self):
        waits = np.zeros(len(self.towns))
        waits[self.legal_actions()] = 1
        ways = self.ways() * waits
        return np.column_stack([waits, ways.real, ways.imag, abs(ways)])

    def ways(self):
        return self.towns - self.towns[self.order[-1] if self.order else 0]

    def is_done(self):
        return len(self.order) == len(self.towns) - 1

    def legal_actions(self):
        return [town for town in range(1, len(self.towns)) if town not in self.order]

    def advance(self, action):
        return Route(self.towns, (*self.order, action))

    def score(self):
        return waiting(self.towns.tolist(), self.order)

    def read_answer(self, answer):
        return [int(word) for word in answer.split()]

    def write_answer(self, actions):
        return " ".join(map(str, actions)) + "\n"

    def augment(self, answers, rng):
        """A turned or mirrored map has the same best routes."""
        towns = self.towns * np.exp(2j * math.pi * rng.random())
        return Route(towns.conj() if rng.random() < 0.5 else towns), answers
