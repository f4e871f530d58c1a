"""A few cases in full: A's and B's picture and standard error, the worst regressions first."""

import base64
import mimetypes
from copy import copy
from typing import Any

from heurika.analysis.scale import Scale
from heurika.report.sheets import Sheet
from heurika.running.history import pictures_of
from heurika.running.pictures import Picture
from heurika.store.database import Store

PICTURE_BYTES = 2_000_000
GALLERY_BYTES = 12_000_000


def gallery(store: Store, a: Sheet | None, b: Sheet, scale: Scale, most: int) -> list[list[dict[str, Any]]]:
    """For each case, a panel for each of the two runs that has it."""
    numbers = _worst_first(a, b, copy(scale))[:most]
    panels = [_panels(store, sheet, numbers) for sheet in (a, b) if sheet]
    cases = [[own[number] for own in panels if number in own] for number in numbers]
    room = GALLERY_BYTES
    for panel in (panel for case in cases for panel in case):
        picture: Picture = panel.pop("picture")
        if len(picture.content) > min(room, PICTURE_BYTES):
            picture = Picture(excuse="too large for this page; `heurika show RUN CASE` writes it to a file")
        room -= len(picture.content)
        panel |= _embedded(picture)
    return cases


def _worst_first(a: Sheet | None, b: Sheet, scale: Scale) -> list[int]:
    """B's losses to A by size, then its weakest other cases."""
    scale.cover([*b.score, *(a.score if a else ())])

    def badness(number: int) -> tuple[float, float]:
        row = b.rows[number]
        old = a.score[a.rows[number]] if a and number in a.rows else b.score[row]
        gain = scale.gain(b.digest[row], old, b.score[row]) if old != b.score[row] else 0.0
        return min(gain, 0.0), b.relative[row]

    return sorted(b.rows, key=badness)


def _panels(store: Store, sheet: Sheet, numbers: list[int]) -> dict[int, dict[str, Any]]:
    run = sheet.run
    wanted = {sheet.case[sheet.rows[number]]: number for number in numbers if number in sheet.rows}
    results = {result.case: result for result in store.results(run) if result.case in wanted}
    kept = {name: streams for name, result in results.items() if (streams := store.streams(result))}
    answers = [(case, kept[case.name]) for case in store.cases(run) if case.name in kept]
    drawn = zip(answers, pictures_of(store, run, answers), strict=True)
    pictures = {case.name: picture for (case, _), picture in drawn}
    return {
        number: {
            "run": run.name,
            "number": number,
            "picture": pictures.get(name, Picture(excuse="the output was pruned")),
            "stderr": kept[name].stderr_tail if name in kept else "",
        }
        for name, number in wanted.items()
    }


def _embedded(picture: Picture) -> dict[str, str]:
    """An image runs no script. A document may, and gets a sandbox; so does SVG that no browser takes as an image."""
    if not picture.suffix:
        return {"excuse": picture.excuse}
    if picture.suffix == ".html" or (picture.suffix == ".svg" and b"xmlns=" not in picture.content):
        return {"document": picture.content.decode(errors="replace")}
    kind = mimetypes.types_map[picture.suffix]
    return {"image": f"data:{kind};base64,{base64.b64encode(picture.content).decode()}"}
