import shutil

import pytest

from heurika.config import load_project
from heurika.problem import Solver
from heurika.report.page import write_report
from heurika.running.job import Bundle, Setup
from heurika.store.database import Store
from heurika.store.rows import Case, Result, Streams

SETTLED = "() => ![...document.querySelectorAll('[aria-busy]')].some((node) => node.offsetHeight)"


class Project:
    """A store filled with chosen scores. Case i has the features N = 10 + i and M = i % 2."""

    def __init__(self, folder):
        self.folder, self.path = folder, folder.path
        self.configure()

    def configure(self, objective="max", problem='features = ["N", "M"]\ntime_limit = 2.0'):
        self.folder.configure("", problem, objective=objective)

    def store(self):
        return Store(self.path / ".heurika")

    def add(self, name, scores=(), *, first=0, columns=None, **fields):
        """A score of None is a crash."""
        home = Bundle(str(self.path))
        setup = Setup(load_project(self.path).problem, home, "main", Solver(("main",)), home)
        with self.store() as store:
            run = store.add_run(name, setup=setup.to_json(), **{"params": {}} | fields)
            results = []
            for seed, score in enumerate(scores, first):
                case = Case(f"{seed:04}", store.blobs.put(f"{10 + seed} {seed % 2}".encode()), seed)
                store.add_cases(run, [case])
                status, cause = ("crash", "exit status 3") if score is None else ("ok", "")
                key = (run.id, case.name, 0, 0, case.digest, "main", run.params)
                result = Result(*key, status, score, 0.5, 0.4, 12.0, cause, columns or {}, False, "here")
                results.append((result, Streams.pack(b"", b"")))
            store.add_results(results)
        return run


class Tab:
    """A report in a window so tall that every plot is in sight."""

    def __init__(self, page):
        self.page, self.complaints, self.requests = page, [], []
        page.on("console", lambda message: message.type == "error" and self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("dialog", lambda dialog: (self.complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: self.requests.append(request.url))

    def open(self, folder, **options):
        self.page.goto(write_report(folder / "report.html", folder=folder, **options).path.as_uri())
        self.page.wait_for_function(SETTLED)

    def choose(self, menu, label):
        self.page.get_by_label(menu, exact=True).select_option(label=label)
        if menu.startswith("Run "):
            self.page.locator(f".summary .name:has(.{menu[-1].lower()})", has_text=label).wait_for()
        self.page.wait_for_function(SETTLED)

    def text(self, selector):
        return " ".join(self.page.inner_text(selector).split())

    def column(self, card, title):
        position = self.page.locator(f"article.{card} th").all_text_contents().index(title)
        return self.page.locator(f"article.{card} td:nth-child({position + 1})").all_text_contents()

    def sort(self, card, title):
        self.page.locator(f"article.{card}").get_by_role("button", name=title).first.click()

    def plot(self, card):
        return self.page.eval_on_selector(
            f"article.{card} .chart", "({ data, layout }) => ({ data, layout })"
        )

    def points(self, card):
        return {own["name"]: list(zip(own["x"], own["y"], strict=True)) for own in self.plot(card)["data"]}


@pytest.fixture
def project(folder):
    return Project(folder)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser):
    """Whatever a test does, the page must raise no error and ask for nothing but itself."""
    with browser.new_context(viewport={"width": 1300, "height": 4000}, offline=True) as context:
        tab = Tab(context.new_page())
        yield tab
    assert tab.complaints == []
    assert [url for url in tab.requests if not url.endswith("/report.html")] == []
