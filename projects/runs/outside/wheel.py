"""The client as a wheel. It is plain Python, so packing it takes no build tool."""

import base64
import hashlib
import io
import tomllib
import zipfile
from dataclasses import dataclass
from functools import cache

from django.conf import settings

PACKAGE = "mlrounds_client"
TAG = "py3-none-any"


@dataclass(frozen=True)
class Wheel:
    name: str
    content: bytes


@cache
def client_wheel() -> Wheel:
    folder = settings.CLIENT_DIR
    project = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    stem = f"{PACKAGE}-{project['version']}"
    sources = sorted([*(folder / PACKAGE).glob("*.py"), folder / PACKAGE / "py.typed"])
    files = {f"{PACKAGE}/{path.name}": path.read_bytes() for path in sources}
    files[f"{stem}.dist-info/METADATA"] = _lines(
        "Metadata-Version: 2.1",
        f"Name: {project['name']}",
        f"Version: {project['version']}",
        f"Summary: {project['description']}",
        f"License: {project['license']}",
        f"Requires-Python: {project['requires-python']}",
        *(f"Requires-Dist: {name}" for name in project["dependencies"]),
    )
    files[f"{stem}.dist-info/WHEEL"] = _lines(
        "Wheel-Version: 1.0", "Generator: mlrounds", "Root-Is-Purelib: true", f"Tag: {TAG}"
    )
    record = f"{stem}.dist-info/RECORD"
    entries = [f"{name},sha256={_digest(data)},{len(data)}" for name, data in files.items()]
    files[record] = _lines(*entries, f"{record},,")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            # With a fixed date, every process serves the same bytes.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return Wheel(f"{stem}-{TAG}.whl", packed.getvalue())


def _lines(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
