"""The space that a team's files take, and the limit on it.

It is added up afresh from the rows' file names, which carry the sizes. So there is no counter to
drift, and deleting a row frees its share at once.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Model, QuerySet

from diagnostics.errors import Refused
from diagnostics.limits import GB, MB
from projects.files import store
from projects.teams.models import Project


@dataclass(frozen=True)
class Kind:
    """Something that a team can delete, and the files that go with it."""

    slug: str
    title: str
    model: str
    files: tuple[str, ...]
    only: dict[str, object] = field(default_factory=dict, compare=False)

    def rows_of(self, project: Project) -> QuerySet[Any]:
        model: type[Model] = apps.get_model(self.model)
        return model._default_manager.filter(project=project, **self.only)


KINDS = (
    Kind(
        "datasets",
        "datasets",
        "datasets.Dataset",
        ("table_file", "uploads__file", "splits__parts_file", "splits__baselines_file"),
        {"answers_file": ""},  # A shared task's files are its course's.
    ),
    Kind(
        "runs",
        "runs",
        "runs.Run",
        (
            *("outputs_file", "predictor", "delivery__file"),
            *("onnx_model__file", "onnx_model__own_file"),
            *("parcel__media_file", "parcel__texts_file"),
        ),
    ),
    Kind("onnx-models", "ONNX uploads", "runs.OnnxModel", ("file", "own_file"), {"run": None}),
    Kind("parcels", "private results", "runs.Parcel", ("file", "files"), {"run": None}),
    Kind("pools", "pools of backgrounds", "runs.Pool", ("upload", "file")),
    Kind("embeddings", "embeddings", "runs.Embeddings", ("file",)),
    Kind("inspections", "looks inside", "runs.Inspection", ("file",)),
    Kind("tallies", "tallies", "tallies.Tally", ("populations_file",)),
    Kind("batches", "scored files", "serving.Batch", ("file", "result")),
)


@dataclass(frozen=True)
class Usage:
    # The names of each thing's files, by its kind and id.
    files: dict[Kind, dict[int, set[str]]]

    @property
    def used(self) -> int:
        return sum(self.by_kind.values())

    @property
    def by_kind(self) -> dict[Kind, int]:
        """Largest first. A file that several things share counts once."""
        sizes = {kind: size_of(set().union(*it.values())) for kind, it in self.files.items()}
        return {kind: sizes[kind] for kind in sorted(sizes, key=lambda it: -sizes[it])}


def usage_of(project: Project) -> Usage:
    files: dict[Kind, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for kind in KINDS:
        for pk, *names in kind.rows_of(project).order_by().values_list("pk", *kind.files):
            if any(names):
                files[kind][pk].update(filter(None, names))
    return Usage(dict(files))


def size_of(names: set[str]) -> int:
    return sum(map(store.size_of, names))


def allowance() -> int | None:
    return int(settings.TEAM_STORAGE_MB * MB) or None


def require_space(project: Project, more: int = 0) -> None:
    """Refuses if the team's files, and `more` bytes, would pass the limit."""
    if (limit := allowance()) is None:
        return
    usage = usage_of(project)
    if usage.used + more <= limit:
        return
    if more > limit:
        raise Refused(
            f"This upload is {in_words(more)}, and a team may store {in_words(limit)} in all. "
            "Send a smaller file, or ask whoever runs the site for more space."
        )
    cause = f"This upload of {in_words(more)} does not fit" if more else "There is no space left"
    uses = ", ".join(f"{kind.title} {in_words(size)}" for kind, size in usage.by_kind.items())
    raise Refused(
        f"{cause}: your team stores {in_words(usage.used)}, and may store {in_words(limit)} "
        f"({uses}). Delete what you no longer need at {settings.SITE_URL}/projects/{project.pk}"
        "/storage/ and try again, or ask whoever runs the site for more space."
    )


def keep_uploads(project: Project, *files: "UploadedFile[bytes] | None") -> list[str]:
    """Stores all or none, and gives their names: an empty one for each None."""
    require_space(project, sum(file.size or 0 for file in files if file))
    return [store.keep_upload(file) if file else "" for file in files]


def takes_space(subject: Model) -> bool:
    """Whether work on it adds to its team's files."""
    return type(subject) in {model for model, _ in counted_fields()}


@cache
def counted_fields() -> set[tuple[type[Model], str]]:
    counted = set()
    for kind in KINDS:
        for *relations, name in (lookup.split("__") for lookup in kind.files):
            model: Any = apps.get_model(kind.model)
            for relation in relations:
                model = model._meta.get_field(relation).related_model
            counted.add((model, name))
    return counted


def in_words(size: int) -> str:
    if size < MB:
        return f"{math.ceil(size / 1_000)} kB"
    unit, name = (GB, "GB") if size >= GB else (MB, "MB")
    return f"{size / unit:,.2f}".rstrip("0").rstrip(".") + f" {name}"
