import random
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from heurika.contests.scheduling import rules
from heurika.contests.scheduling.picture import draw
from heurika.errors import InputError, WrongAnswer

ROW = "1 " * 26 + "\n"


def sample(data, name):
    return (data / "scheduling" / f"sample_{name}").read_text()


def numbers(text):
    return [int(word) for word in text.split()]


def test_sample_a_gets_the_statements_score(data):
    assert rules.judge(sample(data, "A.in"), sample(data, "A.out")) == 1_079_325


def test_sample_b_gets_the_statements_daily_totals(data):
    text = sample(data, "B.in")
    schedule = [held - 1 for held in numbers(text)[-5:]]
    assert rules.satisfaction(rules.read_input(text), schedule) == numbers(sample(data, "B.out"))


def test_sample_c_gets_the_statements_total_after_each_query(data):
    text = sample(data, "C.in")
    instance, tail = rules.read_input(text), numbers(text)[1 + 6 * 26 :]
    schedule, totals = [held - 1 for held in tail[:5]], []
    for day, held in zip(tail[6::2], tail[7::2], strict=True):
        schedule[day - 1] = held - 1
        totals.append(rules.satisfaction(instance, schedule)[-1])
    assert totals == numbers(sample(data, "C.out"))


@pytest.mark.parametrize("days", [1, 2, 40, 365])
def test_satisfaction_follows_the_statement_word_for_word(make, days):
    instance = make(days)
    schedule = random.Random(days).choices(range(26), k=days)
    last, total, totals = [0] * 26, 0, []
    for day, held in enumerate(schedule, 1):
        total += instance.gains[day - 1][held]
        last[held] = day
        total -= sum(instance.decay[i] * (day - last[i]) for i in range(26))
        totals.append(total)
    assert rules.satisfaction(instance, schedule) == totals


def test_the_score_is_never_negative():
    assert rules.judge(rules.generate(0), "1\n" * 365) == 0


def test_the_generator_draws_decay_rates_and_then_gains():
    rng = random.Random(7)
    drawn = [rng.randrange(101) for _ in range(26)] + [rng.randrange(20001) for _ in range(365 * 26)]
    assert numbers(rules.generate(7)) == [365, *drawn]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: "\n" + text.replace("\n", " \n\n"),
        lambda text: text.replace(" ", "\t"),
        str.rstrip,
    ],
)
def test_the_way_a_file_was_saved_does_not_matter(make, resave):
    instance = make(3)
    assert rules.read_input(resave(rules.write_input(instance))) == instance
    assert rules.read_schedule(resave("1 26\n7\n"), 3) == [0, 25, 6]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "empty"),
        ("0\n" + ROW, "line 1.*'0'.*from 1 to 365"),
        ("366\n", "line 1.*'366'"),
        ("1 2\n", "line 1.*one integer"),
        ("2\n" + ROW * 2, "ends at line 3.*Add the 1 missing"),
        ("1\n" + ROW * 3, "line 4.*after day 1"),
        ("1\n\n1 2\n" + ROW, "line 3.*decay.*26 integers"),
        ("1\n101" + ROW[1:] + ROW, "line 2.*'101'.*0 to 100"),
        ("1\n" + ROW + "1.5" + ROW[1:], "line 3.*day 1.*'1.5'"),
        ("1\n" + ROW + "1_0" + ROW[1:], "line 3.*'1_0'"),
        ("9" * 5000, "line 1.*not allowed"),
    ],
)
def test_a_malformed_input_is_named_by_line(text, message):
    with pytest.raises(InputError, match=message):
        rules.read_input(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "after 0 of 2 days"),
        ("1\n", "after 1 of 2 days"),
        ("1\n2\n3\n", "line 3.*after day 2"),
        ("1\n0\n", "line 2.*'0'.*1 to 26"),
        ("27\n1\n", "line 1.*'27'"),
        ("1\n\nx\n", "line 3.*'x'"),
    ],
)
def test_a_bad_answer_is_named_by_line(text, message):
    with pytest.raises(WrongAnswer, match=message):
        rules.read_schedule(text, 2)


@pytest.mark.parametrize(("days", "decay"), [(1, None), (30, 0), (365, 100)])
def test_the_picture_has_a_dot_for_each_day(make, days, decay):
    svg = draw(rules.write_input(make(days, decay=decay)), "3\n" * days)
    assert len(ElementTree.fromstring(svg).findall("{*}circle")) == days


def test_the_tools_do_not_import_numpy():
    modules = ", ".join(f"heurika.contests.scheduling.{name}" for name in ("picture", "commands", "solve"))
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'numpy' not in sys.modules"], check=True
    )
