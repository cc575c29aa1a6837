"""All that a person can read through the GET routes of rules.txt, as text."""

import io
import re
import zipfile
from html import unescape
from itertools import product
from string import Template

import pandas as pd

from tests.access.test_every_route import stated_rules

OTHER_FORMATS = (".csv", ".xlsx", ".parquet")


def paths(ids):
    """Whoever may ask. A list among `ids` gives a path for each of its members."""
    for rule in stated_rules():
        if rule.method == "GET":
            names = Template(rule.path).get_identifiers()
            choices = (ids[it] if isinstance(ids[it], list) else [ids[it]] for it in names)
            for chosen in product(*choices):
                path = Template(rule.path).substitute(dict(zip(names, chosen, strict=True)))
                yield from (path.replace(".csv", it) for it in OTHER_FORMATS)


def read_everything(person, ids, *more):
    """Pairs of a place and its text. A zip's members are places of their own."""
    for path in dict.fromkeys([*paths(ids), *more]):
        # The manual and the schema are slow to make, and hold nothing of a project's.
        if not re.match("/manual/|/api/v1/schema/|/client/", path):
            client = person.api if path.startswith("/api/") else person.pages
            yield from _texts(path, client.get(path, follow=True).getvalue())


def _texts(place, content):
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from _texts(f"{place} {name}", archive.read(name))
    elif content.startswith(b"PAR1"):
        yield place, pd.read_parquet(io.BytesIO(content)).to_csv()
    else:
        yield place, unescape(content.decode(errors="ignore"))
