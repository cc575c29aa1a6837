"""Saving one person's judgement of one example, without touching anyone else's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from django.db import IntegrityError, transaction
from django.utils import timezone

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.tallies.categories import Scheme
from projects.tallies.models import NOTE_LENGTH, Item, Judgement, Mark, Settlement
from projects.teams.access import require

Kind = TypeVar("Kind", Mark, Settlement)


@dataclass(frozen=True)
class Opinion:
    ticks: Sequence[int]
    # None leaves the note as it is.
    note: str | None = None
    # What the page showed: the version that this edits (0 for none), and the tally's edition.
    # None stands for whatever is current.
    version: int | None = None
    edition: int | None = None


class Stale(Refused):
    """The opinion edits an older version than `current`, the one that is saved."""

    def __init__(self, message: str, current: Judgement) -> None:
        super().__init__(message, field="version")
        self.current = current


def save_mark(item: Item, opinion: Opinion, scheme: Scheme, *, by: User) -> Mark:
    require(by, item.tally.project, "review")
    return _save(Mark, {"item": item, "by": by}, item, opinion, scheme, by)


def settle(item: Item, opinion: Opinion, scheme: Scheme, *, by: User) -> Settlement:
    require(by, item.tally.project, "review")
    if not item.marks.filter(by=by).exists():
        raise Refused("Make your own mark on this example before you settle it.")
    return _save(Settlement, {"item": item}, item, opinion, scheme, by)


def _save(
    kind: type[Kind],
    key: dict[str, Item | User],
    item: Item,
    opinion: Opinion,
    scheme: Scheme,
    by: User,
) -> Kind:
    if not set(opinion.ticks) <= scheme.meaning.keys():
        raise Refused(
            "A category that you ticked has been removed. Check the ticks and save again.",
            field="categories",
        )
    if len(opinion.note or "") > NOTE_LENGTH:
        raise Refused(f"The limit is {NOTE_LENGTH:,} characters in a note.", field="note")
    ticks, latest = scheme.resolve(opinion.ticks), item.tally.edition
    edition = latest if opinion.edition is None else min(opinion.edition, latest)
    note = None if opinion.note is None else opinion.note.replace("\r\n", "\n").strip()

    # Most saves are first marks, so the insert is tried before anything is read.
    if not opinion.version:
        try:
            with transaction.atomic():
                first = kind(item=item, by=by, ticks=ticks, note=note or "", edition=edition)
                first.save()
                return first
        except IntegrityError:
            pass

    with transaction.atomic():
        saved = kind.objects.select_for_update().filter(**key).first() or kind(
            item=item, by=by, edition=edition, version=0
        )
        note = saved.note if note is None else note
        same = saved.version and (scheme.resolve(saved.ticks), saved.note) == (ticks, note)
        # A save that is sent again, because its answer was lost, is the same and not stale.
        if same and saved.edition >= edition:
            return saved
        if not same and saved.version and opinion.version not in (None, saved.version):
            raise Stale(_what_is_saved(saved, scheme), saved)
        saved.ticks, saved.note, saved.edition = ticks, note, edition
        saved.by, saved.saved, saved.version = by, timezone.now(), saved.version + 1
        saved.save()
        return saved


def _what_is_saved(saved: Judgement, scheme: Scheme) -> str:
    ticks = ", ".join(f"“{name}”" for name in scheme.names(saved)) or "no category"
    what = f"{ticks}, with the note “{saved.note}”" if saved.note else ticks
    if isinstance(saved, Settlement):
        return f"{saved.by} has settled this in the meantime as {what}."
    return f"You have marked this somewhere else in the meantime as {what}."
