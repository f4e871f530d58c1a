import shutil

import pytest

CRATE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
GEN = """
fn main() {
    std::fs::create_dir_all("in").unwrap();
    let seeds = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    for (position, seed) in seeds.lines().enumerate() {
        std::fs::write(format!("in/{:04}.txt", position), format!("{}\\n", seed)).unwrap();
    }
}
"""
VIS = """
fn main() {
    let answer = std::fs::read_to_string(std::env::args().nth(2).unwrap()).unwrap();
    std::fs::write("vis.html", format!("<p>{}</p>", answer.trim())).unwrap();
    println!("Score = {}", answer.trim());
}
"""
TESTER = """
use std::{io::Write, process::*};
fn main() {
    let mut args = std::env::args().skip(1);
    let input = INPUT;
    let mut command = Command::new(args.next().unwrap());
    let mut solver = command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    solver.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
    let answer = String::from_utf8(solver.wait_with_output().unwrap().stdout).unwrap();
    print!("{}", answer);
    eprintln!("Score = {}", answer.trim());
}
"""
RUST = """fn main() {
    let n: i64 = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap();
    println!("{}", 2 * n);
}"""
DOUBLERS = {
    "g++": {"main.cpp": '#include <cstdio>\nint main() { int n; scanf("%d", &n); printf("%d\\n", 2 * n); }'},
    "python3": {"notes.py": "", "main.py": "print(2 * int(input()))"},
    "cargo": {"Cargo.toml": CRATE.format("mine"), "src/main.rs": RUST},
    "rustc": {"a.rs": RUST},
    "javac": {
        "Main.java": "public class Main { public static void main(String[] a) {"
        " System.out.println(2 * new java.util.Scanner(System.in).nextInt()); } }"
    },
}
PAHCER = r"""
[problem]
problem_name = "mine"
objective = "Min"
score_regex = '(?m)^\s*Score\s*=\s*(?P<score>\d+)\s*$'
[test]
start_seed = 5
end_seed = 7
threads = 0
"""
FILES = 'stdin = "./tools/in/{SEED04}.txt"\nstdout = "./tools/out/{SEED04}.txt"\nmeasure_time = true\n'

pytestmark = pytest.mark.skipif(not shutil.which("cargo"), reason="the official tools need cargo")


def lay_out(folder, compiler, tester_input=None):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    tools = {
        "tools/Cargo.toml": CRATE.format("tools"),
        "tools/src/bin/gen.rs": GEN,
        "tools/src/bin/vis.rs": VIS,
    }
    if tester_input:
        tools["tools/src/bin/tester.rs"] = TESTER.replace("INPUT", tester_input)
    for name, text in (tools | DOUBLERS[compiler]).items():
        folder.write(name, text)


def check_it_runs(folder, *words):
    folder.call("init")
    assert [case["score"] for case in folder.cases(*words)] == [10, 12]
    with open(folder.json("show", "last", "6")["picture"]) as picture:
        assert picture.read() == "<p>12</p>"


@pytest.mark.parametrize("compiler", DOUBLERS)
def test_official_tools_and_each_language(folder, compiler):
    lay_out(folder, compiler)
    check_it_runs(folder, "--seeds", "5-6", "--time-limit", "20")


@pytest.mark.parametrize(
    "tester_input",
    [
        "std::io::read_to_string(std::io::stdin()).unwrap()",
        "std::fs::read_to_string(args.next().unwrap()).unwrap()",
    ],
)
def test_both_kinds_of_official_tester(folder, tester_input):
    lay_out(folder, "g++", tester_input)
    check_it_runs(folder, "--seeds", "5-6")


def test_pahcer_batch(folder):
    lay_out(folder, "g++")
    steps = f"""
[[test.compile_steps]]
program = "g++"
args = ["-O2", "main.cpp"]
[[test.test_steps]]
program = "./a.out"
args = []
{FILES}
[[test.test_steps]]
program = "cargo"
args = ["run", "--bin", "vis", "--release", "./in/{{SEED04}}.txt", "./out/{{SEED04}}.txt"]
current_dir = "./tools"
"""
    folder.write("pahcer_config.toml", PAHCER + steps)
    check_it_runs(folder)
    assert 'objective = "min"' in (folder.path / "heurika.toml").read_text()


def test_pahcer_interactive(folder):
    lay_out(folder, "python3", "std::io::read_to_string(std::io::stdin()).unwrap()")
    steps = f"""
[[test.compile_steps]]
program = "cargo"
args = ["build", "--release", "--bin", "tester"]
current_dir = "./tools"
[[test.test_steps]]
program = "cargo"
args = ["run", "--bin", "tester", "--release", "python3", "../main.py"]
current_dir = "./tools"
{FILES}
"""
    folder.write("pahcer_config.toml", PAHCER + steps)
    check_it_runs(folder)


def test_init_never_overwrites_and_explains_what_it_cannot_convert(folder):
    folder.write("pahcer_config.toml", PAHCER)
    assert "test_steps" in folder.refusal("init")
    folder.call("init", "--no-pahcer")
    assert "exists already" in folder.refusal("init")
    assert "has no solver" in folder.refusal("run", "--seeds", "0")


def test_an_own_solver_for_a_contest(folder):
    folder.write("main.py", "for day in range(int(input())): print(day % 26 + 1)")
    folder.call("init", "--contest", "scheduling")
    folder.cases("--seeds", "0-5")
    assert folder.json("run", "--seeds", "0-5", "--solver", "greedy")["comparison"]["verdict"] == "better"
