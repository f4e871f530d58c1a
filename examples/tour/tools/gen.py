"""Prints the input for a seed: N, then N points."""

import random
import sys

rng = random.Random(int(sys.argv[1]))
n = rng.randint(30, 300)
print(n)
for _ in range(n):
    print(rng.randrange(10_000), rng.randrange(10_000))
