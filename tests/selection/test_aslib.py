import numpy as np
import pytest

from heurika.errors import HeurikaError
from heurika.selection.aslib import read_aslib
from heurika.selection.measures import single_best, virtual_best

DESCRIPTION = """
performance_measures: PAR10
performance_type: runtime
maximize: no
algorithm_cutoff_time: 10
default_steps: [late]
feature_steps:
  late: {provides: [b], requires: [early]}
  early: {provides: [a]}
"""
FILES = {
    "algorithm_runs": (
        "instance_id repetition algorithm PAR10 runstatus",
        [
            "'x, \\'1\\'',1,A,2,ok",
            "\"x, '1'\" , 1, B, 3, crash",
            "007,1,A,100,ok",
            "007,1,B,1,OK",
            "007,2,B,?,timeout",
            "007,3,B,4,ok",
        ],
    ),
    "feature_values": ("instance_id repetition a 'b'", ["007,1,-512,2", "007,2,?,4", "'x, \\'1\\'',1,5,NaN"]),
    "feature_costs": ("instance_id repetition late early", ["007,1,?,1.5"]),
    "feature_runstatus": ("instance_id repetition late early", ["007,1,unknown,presolved"]),
    "cv": ("instance_id repetition fold", ["007,1,2", "'x, \\'1\\'',1,1", "007,2,1", "'x, \\'1\\'',2,2"]),
}


@pytest.fixture
def small(folder):
    folder.write("description.txt", DESCRIPTION)
    for name, (attributes, rows) in FILES.items():
        lines = [
            "% a comment",
            *(f"@Attribute\t{each} STRING" for each in attributes.split()),
            "",
            "@data",
            *rows,
        ]
        folder.write(f"{name}.arff", "\r\n".join(lines).encode("utf-8-sig"))
    return folder.path


def test_files_as_published(small):
    scenario = read_aslib(small)
    assert (scenario.cases, scenario.solvers, scenario.goal) == (("x, '1'", "007"), ("A", "B"), "time")
    assert scenario.results.tolist() == [[2, 100], [100, 4]]
    np.testing.assert_array_equal(scenario.values, [[5, np.nan], [np.nan, 3]])
    assert scenario.with_required(scenario.default_steps) == ("early", "late")
    assert scenario.step_seconds.tolist() == [[0, 0], [1.5, 0]]
    assert scenario.presolved.tolist() == [[False, False], [True, False]]
    assert scenario.folds.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        ("algorithm_runs.arff", "1,A,100,ok", "1,A,ok", "algorithm_runs.arff, line 11: 4 values for 5"),
        ("algorithm_runs.arff", "1,A,100", "1,A,fast", "line 11: 'fast' under 'PAR10' is no number"),
        ("algorithm_runs.arff", "@data", "", "no rows after a line @DATA"),
        ("cv.arff", "007,1,2", "", "case '007' no fold"),
        ("description.txt", "time: 10", "time: '?'", "no `algorithm_cutoff_time`"),
        ("description.txt", "[early]", "[late]", "step 'late' requires a step that is missing"),
        ("description.txt", "[a]}", "[a]", "not valid YAML"),
    ],
)
def test_a_fault_is_named(small, name, old, new, complaint):
    (small / name).write_text((small / name).read_text().replace(old, new))
    with pytest.raises(HeurikaError, match=complaint):
        read_aslib(small)


@pytest.mark.parametrize(
    ("name", "sbs", "vbs"),
    [
        ("SAT12-INDU", 3266.048, 2221.497),
        ("SAT03-16_INDU", 10126.835, 6991.735),
        ("OPENML-WEKA-2017", 0.856, 0.876),
    ],
)
def test_published_figures(data, name, sbs, vbs):
    scenario = read_aslib(data / "aslib" / name)
    assert single_best(scenario).results.mean() == pytest.approx(sbs, abs=5e-4)
    assert virtual_best(scenario).results.mean() == pytest.approx(vbs, abs=5e-4)
