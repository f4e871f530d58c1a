import pytest

GAME = '''
import os, random, time
from heurika import Ending, Forfeit, HeurikaError, WrongAnswer

def highest(match, players):
    """Three turns of naming a number at once. The last counts, and the first seat has a bonus."""
    for turn in range(3):
        for player in players:
            player.send(f"{turn} {match.seed}")
        numbers = [player.receive(f"turn {turn}") for player in players]
        for seat, number in enumerate(numbers):
            if not number.isdigit():
                raise Forfeit(seat, f"'{number}' is no number")
    return [int(number) + (seat == 0) * int(match.settings.get("bonus", 0)) for seat, number in enumerate(numbers)]

def counting(match, players):
    return Ending(highest(match, players), match.carried + match.stage[0])

def forgiving(match, players):
    heard = []
    for turn in range(3):
        players[0].send(f"{turn} 0")
        try:
            heard.append(players[0].receive("a number"))
        except Forfeit:
            time.sleep(0.25)
    return [100, len(heard)]

def rejecting(match, players):
    players[1].send("0 0")
    raise WrongAnswer(f"{players[1].receive('a number')} will not do")

def broken(match, players):
    return [1 / match.seed, 0]

def short(match, players):
    return [1]

def needy(match, players):
    raise HeurikaError("There are no cards. Get some.")

class Fixed:
    def __init__(self, number=5):
        self.number = number
    def act(self, lines):
        print("thinking")
        return self.number

class Dice:
    def act(self, lines):
        return random.randrange(10)

class Peaked:
    def __init__(self, x):
        self.x = x
    def act(self, lines):
        return max(0, round(12 - 30 * abs(self.x - 0.7) + random.gauss(0, 2)))

class Faulty:
    """On even seeds, at the second turn."""
    def __init__(self, how):
        self.how = how
    def act(self, lines):
        turn, seed = map(int, lines[-1].split())
        if turn == 1 and seed % 2 == 0:
            return eval(self.how)
        return 9
'''


@pytest.fixture
def game(folder):
    def configure(referee="game:highest", problem="", rest=""):
        bots = "".join(
            f'[solvers.n{number}]\ncommand = "game:Fixed"\nparams.number = {number}\n' for number in (1, 2, 3)
        )
        folder.write("game.py", GAME)
        folder.write(
            "heurika.toml", f'[problem]\nreferee = "{referee}"\nturn_limit = 20\n{problem}\n{bots}{rest}'
        )
        return folder

    return configure
