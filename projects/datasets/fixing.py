"""Fixed labels. The files stay as they were sent, so each version applies the fixes afresh."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from django.template.defaultfilters import pluralize

from diagnostics.errors import Refused
from diagnostics.labels.fixes import Fix, apply_fixes
from diagnostics.reading import Reading
from diagnostics.target import Target
from projects.accounts.models import User
from projects.datasets.actions import require_read, revise_labels
from projects.datasets.models import Dataset, LabelFix
from projects.datasets.seal import seal_on
from projects.jobs.models import RETRIABLE


@dataclass(frozen=True)
class Recorded:
    """A fix as people may see it. A sealed row's labels are None."""

    version: int
    row: int
    column: str
    was: str | None
    label: str | None
    proposed_by: User | None
    accepted_by: User | None
    accepted: datetime


def newest_version(dataset: Dataset) -> Dataset:
    versions = Dataset.objects.filter(project=dataset.project_id, lineage=dataset.lineage)
    return versions.exclude(job__status__in=RETRIABLE).first() or dataset


def fix_labels(dataset: Dataset, target: Target, fixes: Sequence[LabelFix], *, by: User) -> Dataset:
    """Each of `fixes` has its row, its label and who proposed it."""
    require_read(dataset)
    labels = dataset.load([target.column]).labels(target.column).dropna()
    first_row_of = {label: row for row, label in labels.drop_duplicates().items()}
    for fix in fixes:
        if fix.row not in labels.index or (target.classes and fix.label not in first_row_of):
            raise Refused(
                f"“{dataset}” no longer has a row or a class that these fixes name. "
                "Review the labels of a run on that version."
            )
        fix.column, fix.was, fix.accepted_by = target.column, labels[fix.row], by
        fix.like = first_row_of[fix.label] if target.classes else None  # type: ignore[assignment]
    change = f"Fixed {len(fixes):,} label{pluralize(len(fixes))} of “{target.column}”."
    return revise_labels(dataset, fixes, change, by)


def with_fixes(dataset: Dataset, reading: Reading) -> Reading:
    table, fixes, lost = reading.table, list(dataset.fixes.all()), 0
    for _, batch in groupby(fixes, key=lambda fix: fix.version):
        table, missed = apply_fixes(
            table, [Fix(fix.row, fix.column, fix.label, fix.like) for fix in batch]
        )
        lost += missed
    notes = []
    if kept := len(fixes) - lost:
        notes.append(f"{kept:,} accepted label fix{pluralize(kept, 'es')} applied.")
    if lost:
        notes.append(
            f"{lost:,} accepted label fix{pluralize(lost, 'es')} could not be applied: read this "
            "way, the files lack the row, the column or the class."
        )
    return replace(reading, table=table, notes=(*reading.notes, *notes))


def record_of(dataset: Dataset) -> list[Recorded]:
    sealed = set(seal_on(dataset).ids.tolist())
    return [
        Recorded(
            fix.version,
            fix.row,
            fix.column,
            None if fix.row in sealed else fix.was,
            None if fix.row in sealed else fix.label,
            fix.proposed_by,
            fix.accepted_by,
            fix.accepted,
        )
        for fix in dataset.fixes.select_related("proposed_by", "accepted_by")
    ]


def differ_only_in_labels(one: Dataset, other: Dataset) -> bool:
    """Whether two versions read the same files in the same way."""
    first, second = (
        list(it.uploads.values_list("file", "source", "part", "stored_options"))
        for it in (one, other)
    )
    return one != other and bool(first) and first == second
