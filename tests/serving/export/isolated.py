"""Answers each export's request.json from that folder's code, and with only its pinned libraries.

Run as `python -I -S isolated.py SITE_PACKAGES FOLDER...`. The folders must pin the same libraries,
and the first one's code answers for all.
"""

import io
import json
import re
import sys
from importlib import machinery, metadata
from pathlib import Path

packages, *folders = map(Path, sys.argv[1:])
pinned = set()
for line in (folders[0] / "requirements.txt").read_text().split():
    name, version = line.split("==")
    (found,) = metadata.distributions(name=name, path=[str(packages)])
    assert found.version == version
    pinned |= {re.split(r"[./]", str(file))[0] for file in found.files}


class Pinned:
    def find_spec(name, path=None, target=None):
        if name in pinned:
            return machinery.PathFinder.find_spec(name, [str(packages)])
        return None

    def find_distributions(context):
        return metadata.MetadataPathFinder.find_distributions(
            metadata.DistributionFinder.Context(name=context.name, path=[str(packages)])
        )


def stay_offline(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo", "sqlite3.connect"), event


sys.meta_path.append(Pinned)
sys.addaudithook(stay_offline)
sys.path.insert(0, str(folders[0]))

from serving.export.standalone import __main__ as program  # noqa: E402

program.prepare()

from django.test import override_settings  # noqa: E402

from serving.predict.views import door  # noqa: E402

for folder in folders:
    with override_settings(MEDIA_ROOT=folder):
        program.load_model()
    body = (folder / "request.json").read_bytes()
    request = {"REQUEST_METHOD": "POST", "PATH_INFO": "/predict", "CONTENT_LENGTH": len(body)}
    (answer,) = program.application(request | {"wsgi.input": io.BytesIO(body)}, lambda *_: None)
    print(json.dumps(json.loads(answer)))
    door.shelf.follow({})

ours = [it for name, it in sys.modules.items() if name.split(".")[0] in ("serving", "diagnostics")]
assert all(Path(module.__file__).is_relative_to(folders[0]) for module in ours)
