"""A tally's categories: reading them, and adding, renaming, merging and removing them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction

from diagnostics import limits
from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.tallies.models import NAME_LENGTH, Category, Judgement, Mark, Settlement, Tally
from projects.teams.access import require

_UNDRAWABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


@dataclass(frozen=True)
class Scheme:
    """The categories as they stand."""

    current: list[Category]
    # From any id that a mark may hold to the id of the category that it now counts for.
    meaning: dict[int, int]

    @classmethod
    def of(cls, tally: Tally) -> "Scheme":
        every = list(tally.categories.defer("rows"))
        return cls(
            [category for category in every if category.merged_into_id is None],
            {it.pk: it.merged_into_id or it.pk for it in every if not it.by_rule},
        )

    @property
    def tickable(self) -> list[Category]:
        return [category for category in self.current if not category.by_rule]

    @property
    def newest(self) -> int:
        """A mark from an edition before this one has not been checked for every category."""
        return max((category.since for category in self.tickable), default=0)

    def resolve(self, ticks: Iterable[int]) -> list[int]:
        return sorted({self.meaning[tick] for tick in ticks if tick in self.meaning})

    def names(self, judgement: Judgement) -> list[str]:
        ticks = self.resolve(judgement.ticks)
        return [category.name for category in self.current if category.pk in ticks]

    def find(self, name: str) -> Category | None:
        return next((it for it in self.current if name_key(it.name) == name_key(name)), None)

    def ids_of(self, names: Iterable[str]) -> list[int]:
        ids = []
        for name in names:
            if (category := self.find(name)) is None or category.by_rule:
                known = ", ".join(f"“{it}”" for it in self.tickable) or "none yet"
                raise Refused(
                    f"There is no category “{name}” to tick. This tally has {known}.",
                    field="categories",
                )
            ids.append(category.pk)
        return ids


def name_key(name: str) -> str:
    """What two spellings of one name have in common."""
    return unicodedata.normalize("NFC", _legible(name)).casefold()


def _legible(name: str) -> str:
    """On one line, and without the characters that no chart can draw. Blank if nothing shows."""
    kept = " ".join(_UNDRAWABLE.sub(" ", name).split())
    return kept if any(letter.isprintable() for letter in kept.replace(" ", "")) else ""


def clean_names(names: Iterable[str], *, field: str) -> list[str]:
    """Without blanks and repeats."""
    cleaned: dict[str, str] = {}
    for name in filter(None, map(_legible, names)):
        if len(name) > NAME_LENGTH:
            raise Refused(f"The limit is {NAME_LENGTH} characters in a name.", field=field)
        cleaned.setdefault(name_key(name), name)
    _check_count(len(cleaned), field)
    return list(cleaned.values())


def add_category(tally: Tally, name: str, *, by: User) -> Category:
    """Two reviewers who think of the same name get the same category."""
    with _changing(tally, by) as scheme:
        if (known := scheme.find(name)) and not known.by_rule:
            return known
        _check_count(len(scheme.current) + 1, "name")
        return tally.categories.create(name=_free_name(scheme, name), since=tally.edition)


def add_category_of_rows(tally: Tally, name: str, rows: Iterable[int], *, by: User) -> Category:
    """A category that holds exactly these row ids, in the sample or not, so its count is exact."""
    with _changing(tally, by) as scheme:
        _check_count(len(scheme.current) + 1, "name")
        errors = {row for errors in tally.populations.values() for row in errors.ids.tolist()}
        held = sorted(errors.intersection(map(int, rows)))
        return tally.categories.create(name=_free_name(scheme, name), by_rule=True, rows=held)


def rename_category(category: Category, name: str, *, by: User) -> None:
    with _changing(category.tally, by) as scheme:
        _require_current(scheme, category)
        category.name = _free_name(scheme, name, category)
        category.save(update_fields=["name"])


def merge_category(category: Category, into: Category, *, by: User) -> None:
    with _changing(category.tally, by) as scheme:
        category, into = _require_current(scheme, category), _require_current(scheme, into)
        if category == into:
            raise Refused("Choose another category to merge it into.", field="into")
        if category.by_rule or into.by_rule:
            raise Refused("A category that a rule made cannot be merged.", field="into")
        into.since = min(into.since, category.since)
        into.save(update_fields=["since"])
        category.aliases.update(merged_into=into)
        category.merged_into = into
        category.save(update_fields=["merged_into"])


def remove_category(category: Category, *, by: User) -> None:
    with _changing(category.tally, by) as scheme:
        _require_current(scheme, category)
        judged: Sequence[type[Mark | Settlement]] = (Mark, Settlement)
        examples = {
            item
            for kind in judged
            for item, ticks in kind.objects.filter(item__tally=category.tally).values_list(
                "item", "ticks"
            )
            if category.pk in scheme.resolve(ticks)
        }
        if examples:
            raise Refused(
                f"“{category}” is ticked on {len(examples)} example{'s' * (len(examples) > 1)}. "
                "Untick it there first, or merge it into another category."
            )
        category.delete()


@contextmanager
def _changing(tally: Tally, by: User) -> Iterator[Scheme]:
    require(by, tally.project, "review")
    with transaction.atomic():
        tally.project.lock()
        tally.refresh_from_db(fields=["edition"])
        tally.edition += 1
        tally.save(update_fields=["edition"])
        yield Scheme.of(tally)


def _require_current(scheme: Scheme, category: Category) -> Category:
    if category not in scheme.current:
        raise Refused(f"“{category}” has been merged or removed in the meantime.")
    return scheme.current[scheme.current.index(category)]


def _free_name(scheme: Scheme, name: str, owner: Category | None = None) -> str:
    if not (cleaned := clean_names([name], field="name")):
        raise Refused("Give the category a name.", field="name")
    if (taken := scheme.find(name)) and taken != owner:
        raise Refused(f"There is a category “{taken}” already.", field="name")
    return cleaned[0]


def _check_count(count: int, field: str) -> None:
    if count > limits.TALLY_CATEGORIES:
        raise Refused(f"The limit is {limits.TALLY_CATEGORIES} categories in a tally.", field=field)
