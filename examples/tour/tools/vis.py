"""Scores a tour and draws it, as AtCoder's visualisers do: a wrong answer is `Score = 0`."""

import math
import sys
from pathlib import Path

numbers, answer = (Path(path).read_text().split() for path in sys.argv[1:3])
points = [(int(x), int(y)) for x, y in zip(numbers[1::2], numbers[2::2], strict=True)]
if sorted(answer) != sorted(map(str, range(len(points)))):
    print("The tour must visit every point once.\nScore = 0")
    sys.exit()

tour = [points[int(word)] for word in answer]
corners = " ".join(f"{x},{y}" for x, y in tour)
Path("out.svg").write_text(
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-200 -200 10400 10400">'
    f'<polygon points="{corners}" fill="#dbeafe" stroke="#1d4ed8" stroke-width="40"/></svg>'
)
print(f"Score = {round(sum(map(math.dist, tour, tour[1:] + tour[:1])))}")
