"""The libraries that one predictor needs, at the versions that are running here."""

from collections.abc import Iterator
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from serving.export.stored import Outline

_SERVER = ("django", "djangorestframework", "gunicorn", "msgspec", "numba", "numpy")
_IMAGES = ("pillow", "pillow-heif")
_BACKBONES = {"resnet": ("onnx", "safetensors"), "sentences": ("tokenizers",)}
# The image is Linux, whatever the site runs on.
_LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}


def pins(outline: Outline) -> list[str]:
    """The lines of requirements.txt, with what each library needs in turn."""
    versions: dict[str, str] = {}
    seen: set[tuple[str, str]] = set()
    waiting = [Requirement(name) for name in _imported(outline)]
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        extras = {extra for extra in ("", *wanted.extras) if (name, extra) not in seen}
        # A Mac lacks what only Linux needs. pip then chooses its version.
        if extras and any(metadata.distributions(name=name)):
            seen |= {(name, extra) for extra in extras}
            versions[name] = Version(metadata.version(name)).public
            waiting += _needs(name, extras)
    return [f"{name}=={version}" for name, version in sorted(versions.items())]


def _imported(outline: Outline) -> Iterator[str]:
    yield from _SERVER
    if any(column.type == "image" for column in outline.inputs):
        yield from _IMAGES
    if outline.graph or outline.backbones:
        yield "onnxruntime"
    if outline.graph:
        yield "psutil"
    for backbone in outline.backbones:
        yield from _BACKBONES[backbone.design]


def _needs(name: str, extras: set[str]) -> list[Requirement]:
    return [
        it
        for it in map(Requirement, metadata.requires(name) or ())
        if not it.marker or any(it.marker.evaluate(_LINUX | {"extra": extra}) for extra in extras)
    ]
