"""The arena's own cost: trivial bots, beside a script that starts them for each match and checks nothing.

python benchmarks/arena.py [--seeds 250] [--turns 50]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GAME = """
def referee(match, players):
    for turn in range(int(match.settings["turns"])):
        player = players[turn % 2]
        player.send(str(turn))
        player.receive("a turn")
    return [match.seed % 2, 0]

class Echo:
    def act(self, lines):
        return lines[-1]

if __name__ == "__main__":
    for line in open(0):
        print(Echo().act([line.strip()]), flush=True)
"""


def by_script(command: list[str], matches: int, turns: int) -> None:
    for _ in range(matches):
        bots = [
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for _ in "ab"
        ]
        for turn in range(turns):
            bots[turn % 2].stdin.write(b"%d\n" % turn)
            bots[turn % 2].stdout.readline()
        for bot in bots:
            bot.communicate()


def by_arena(bot: str, seeds: int, turns: int) -> None:
    options = ["--referee", "game:referee", "--set", f"turns={turns}", "--seeds", f"1-{seeds}", "--jobs", "1"]
    subprocess.run(
        [sys.executable, "-m", "heurika", "arena", bot, bot, *options], capture_output=True, check=True
    )


def milliseconds(work, *arguments) -> float:
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=250)
    parser.add_argument("--turns", type=int, default=50)
    options = parser.parse_args()
    matches = 2 * options.seeds
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("game.py").write_text(GAME)
        for bot, command in (("cat", ["cat"]), ("game:Echo", [sys.executable, "game.py"])):
            few = min(matches, 200)
            script = milliseconds(by_script, command, few, options.turns) / few
            arena = milliseconds(by_arena, bot, options.seeds, options.turns) / matches
            print(
                f"{bot:10} arena {arena:.2f} ms a match, script {script:.2f} ms, ratio {arena / script:.2f}"
            )


if __name__ == "__main__":
    main()
