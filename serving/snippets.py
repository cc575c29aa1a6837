"""The code that an app's author pastes to get a first prediction."""

import json
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from diagnostics.columns import Cell, Column

# Linux refuses to start a program with one argument over 128 KiB.
LONGEST_ARGUMENT = 100_000
IMAGE_FILE = "photo.jpg"

Row = Mapping[str, Cell]


@dataclass(frozen=True)
class Snippets:
    curl: str
    python: str
    javascript: str


def snippets(url: str, key: str, inputs: Sequence[Column], row: Row) -> Snippets:
    """An image comes from a file beside the code, since nobody wants to paste one as text."""
    images = [column.name for column in inputs if column.type == "image"]
    rest = {name: cell for name, cell in row.items() if name not in images}
    return Snippets(*(write(url, key, rest, images) for write in (curl, python, javascript)))


def curl(url: str, key: str, row: Row, images: Sequence[str] = ()) -> str:
    command = ["curl", url, "-H", f"Authorization: Bearer {key}"]
    if images:
        files = [word for name in images for word in ("-F", f"{name}=@{IMAGE_FILE}")]
        others = ["--form-string", f"rows={_json([row])}"] if row else []
        return shlex.join(command + files + others)
    line = shlex.join([*command, "-H", "Content-Type: application/json"])
    body = shlex.quote(_json({"rows": [row]}))
    if len(body.encode()) > LONGEST_ARGUMENT:
        return f"printf %s {body} | {line} -d @-"
    return f"{line} -d {body}"


def python(url: str, key: str, row: Row, images: Sequence[str] = ()) -> str:
    cells = [f"{name!r}: {cell!r}" for name, cell in row.items()]
    cells += [f"{it!r}: b64encode(Path({IMAGE_FILE!r}).read_bytes()).decode()" for it in images]
    imports = "from base64 import b64encode\nfrom pathlib import Path\n\n" if images else ""
    return f"""\
{imports}import requests

row = {_braced(cells, "    ")}
reply = requests.post(
    {url!r},
    headers={{'Authorization': 'Bearer {key}'}},
    json={{'rows': [row]}},
    timeout=30,
)
answer = reply.json()
if not reply.ok:
    raise RuntimeError(answer['detail'])
print(answer['predictions'][0])
"""


def javascript(url: str, key: str, row: Row, images: Sequence[str] = ()) -> str:
    cells = [f"{_json(name)}: {_json(cell)}" for name, cell in row.items()]
    cells += [f'{_json(name)}: readFileSync("{IMAGE_FILE}", "base64")' for name in images]
    imports = 'import { readFileSync } from "node:fs";\n\n' if images else ""
    return f"""\
{imports}const row = {_braced(cells, "  ")};
const reply = await fetch({_json(url)}, {{
  method: "POST",
  headers: {{ Authorization: "Bearer {key}", "Content-Type": "application/json" }},
  body: JSON.stringify({{ rows: [row] }}),
}});
const answer = await reply.json();
if (!reply.ok) throw new Error(answer.detail);
console.log(answer.predictions[0]);
"""


def _braced(cells: Sequence[str], indent: str) -> str:
    return "{\n" + "".join(f"{indent}{cell},\n" for cell in cells) + "}"


def _json(value: object) -> str:
    # A terminal acts on invisible characters, and a page may drop them, so JSON spells them out.
    text = json.dumps(value, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else json.dumps(letter)[1:-1] for letter in text)
