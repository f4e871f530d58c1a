"""Reads the dense ARFF files of ASlib."""

import re
from pathlib import Path

from heurika.errors import HeurikaError
from heurika.selection.texts import Sheet, read_text

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|\S+)", re.IGNORECASE)
_FIELD = re.compile(rf"(?:^|,)\s*+((?:{_QUOTED})(?=\s*+(?:,|$))|[^,]*)")


def read_arff(path: Path) -> Sheet:
    sheet, in_data = Sheet(path, [], [], []), False
    for number, line in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        if not line or line.startswith("%"):
            continue
        if in_data:
            fields = _FIELD.findall(line) if "'" in line or '"' in line else line.split(",")
            sheet.rows.append([_unquoted(field.strip()) for field in fields])
            sheet.lines.append(number)
            if len(fields) != len(sheet.headings):
                sheet.fail(-1, f"{len(fields)} values for {len(sheet.headings)} attributes. Mend that line.")
        elif attribute := _ATTRIBUTE.match(line):
            sheet.headings.append(_unquoted(attribute[1]))
        else:
            in_data = line.lower().startswith("@data")
    if not sheet.rows:
        raise HeurikaError(f"{path} has no rows after a line @DATA. Fetch the file again.")
    return sheet


def _unquoted(field: str) -> str:
    if len(field) > 1 and field[0] == field[-1] and field[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", field[1:-1])
    return field
