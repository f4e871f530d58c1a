"""Every example in the manual is well formed, and those that need nothing but this repository are run."""

import ast
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from heurika.cli import command_line
from heurika.config import contest_references

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
SMALLER = {r"--seeds [\d,-]+": "--seeds 0-3", r"--budget \d+": "--budget 20", r"^cd .*": ""}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(), re.DOTALL | re.MULTILINE)


def block(page, language, words):
    return next(text for text in blocks(page, language) if words in text)


def calls(script):
    """The words after each `heurika`, up to a shell's operator."""
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if "heurika" in words:
            words = words[words.index("heurika") + 1 :]
            yield words[: next((n for n, word in enumerate(words) if word[0] in "<>|&"), None)]


def anchors(page):
    titles = re.findall(
        r"^#+ (.*)", re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL), re.MULTILINE
    )
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def run_script(folder, script):
    for pattern, smaller in SMALLER.items():
        script = re.sub(pattern, smaller, script, flags=re.MULTILINE)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=folder.path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def app():
    return command_line(contest_references())


@pytest.mark.parametrize("page", PAGES)
def test_examples_parse_and_links_lead_somewhere(page, app):
    for words in calls("\n".join(blocks(page, "sh"))):
        app.parse_args(words, exit_on_error=False, print_error=False)
    for text in blocks(page, "toml"):
        tomllib.loads(text)
    for text in blocks(page, "python"):
        ast.parse(text)
    prose = re.sub(r"```.*?```|`[^`]*`", "", PAGES[page].read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = PAGES[page].parent / path if path else PAGES[page]
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readmes_first_evening(folder):
    shutil.copytree(
        ROOT / "examples" / "tour", folder.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*")
    )
    settings = folder.path / "heurika.toml"
    settings.write_text(settings.read_text().replace("1000000", "2000").replace("0-49", "0-3"))
    run_script(folder, block("README.md", "sh", "heurika init").partition("\n")[2])
    assert "main" in (folder.path / "submit.cpp").read_text()


def test_a_new_contest(folder):
    folder.write("halves.py", block("contributing.md", "python", "CONTEST"))
    run_script(folder, block("contributing.md", "sh", "halves"))
    assert folder.json("compare")["gain"] > 0


@pytest.mark.parametrize(
    ("page", "example", "printed"),
    [("running.md", None, "0009 ok"), ("arena.md", "connect-four", "Estimate")],
)
def test_python_examples(folder, page, example, printed):
    if example:
        shutil.copytree(ROOT / "examples" / example, folder.path, dirs_exist_ok=True)
    folder.write("example.py", block(page, "python", "import heurika"))
    assert printed in run_script(folder, "python example.py")


def test_bash_completes_commands_and_options(folder, app):
    folder.write("completion.bash", app.generate_completion(shell="bash"))
    function = re.search(r"complete .*-F (\w+)", (folder.path / "completion.bash").read_text())[1]

    def offered(*words):
        typed = f"COMP_WORDS=(heurika {shlex.join(words)}); COMP_CWORD={len(words)}"
        script = f"source completion.bash; {typed}; {function}"
        return run_script(folder, "bash -c " + shlex.quote(script + '; echo "${COMPREPLY[@]}"')).split()

    assert offered("tu") == ["tune"]
    assert offered("run", "--see") == ["--seeds"]
    assert offered("scheduling", "bo") == ["bound"]
