"""The source files that the exported server imports, read from where they are installed."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import serving

PROGRAM = "serving.export.standalone"
# Python, Django and gunicorn are given these by name, so no import statement leads to them.
_NAMED = (f"{PROGRAM}.__main__", f"{PROGRAM}.settings", f"{PROGRAM}.urls", "serving.predict.worker")
_OURS = ("serving", "diagnostics")

ROOT = Path(serving.__file__).parent.parent


@cache
def source_files() -> tuple[str, ...]:
    """Their paths within `ROOT`. An import inside a function counts too."""
    found: set[str] = set()
    waiting = list(_NAMED)
    while waiting:
        module = waiting.pop()
        path = _path_of(module)
        if path and path not in found:
            found.add(path)
            waiting.append(module.rpartition(".")[0])
            waiting += _imports(ast.parse((ROOT / path).read_bytes()))
    return tuple(sorted(found))


def _path_of(module: str) -> str | None:
    if module.partition(".")[0] not in _OURS:
        return None
    stem = module.replace(".", "/")
    return next((it for it in (f"{stem}/__init__.py", f"{stem}.py") if _is_file(it)), None)


def _is_file(path: str) -> bool:
    # By the folder's listing: on a Mac, the class `Predictor` would pass for predictor.py.
    return (ROOT / path) in (ROOT / path).parent.glob("*.py")


def _imports(node: ast.AST) -> Iterator[str]:
    """Each name that may be a module."""
    match node:
        case ast.Import(names=names):
            yield from (it.name for it in names)
        case ast.ImportFrom(module=str(module), names=names):
            yield module
            yield from (f"{module}.{it.name}" for it in names)
        case ast.If(test=ast.Name(id="TYPE_CHECKING")):
            return
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _imports(child)
