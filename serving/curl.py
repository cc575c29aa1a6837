"""The command that a team pastes to get its first prediction."""

import json
import shlex
from collections.abc import Mapping

from diagnostics.columns import Cell

# Linux refuses to start a program with one argument over 128 KiB.
LONGEST_ARGUMENT = 100_000


def curl_line(url: str, key: str, row: Mapping[str, Cell]) -> str:
    text = json.dumps({"rows": [row]}, ensure_ascii=False)
    # A terminal acts on invisible characters, and a page may drop them, so JSON spells them out.
    body = shlex.quote("".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text))
    headers = ["-H", f"Authorization: Bearer {key}", "-H", "Content-Type: application/json"]
    command = shlex.join(["curl", url, *headers])
    if len(body.encode()) > LONGEST_ARGUMENT:
        return f"printf %s {body} | {command} -d @-"
    return f"{command} -d {body}"
