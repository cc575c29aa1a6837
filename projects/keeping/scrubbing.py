"""Takes a person's name and address out of what people wrote and what the site wrote about them.

Rows of data are left alone: a class or a column that bears the name must go on matching its files.
"""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.apps import apps
from django.db.models import CharField, Model, Q, QuerySet, TextField

from projects.courses.models import Course
from projects.teams.models import Project

# In any of this site's models, a text field with one of these names holds people's own words.
PROSE = {
    *("about", "brief", "change", "error", "hypothesis", "message", "name", "next_step", "note"),
    *("outcome_sentence", "own_name", "reason", "reasoning", "text", "title"),
}
# Goals and grades are computed with, so only their free text changes.
FREE_TEXT_KEYS = {"who", "citation", "reason"}
COMPUTED_WITH = {
    "teams.Goal": ("stored",),
    "semester.SharedTask": ("stored_goal",),
    "reviews.Grade": ("stored_draft", "stored_released"),
}
# Reports and snapshots also hold finished sentences.
SHOWN = {"runs.Evaluation": ("stored",), "reviews.Submission": ("stored_snapshot",)}


@dataclass(frozen=True)
class Scrubber:
    names: Collection[str]
    addresses: Collection[str]
    alias: str

    def prose(self, text: str) -> str:
        """A name of one word stays inside a sentence, where “Max” may begin “Max depth”."""
        return self.alias if text in self.names else self._full.sub(self.alias, text)

    def generated(self, text: str) -> str:
        """For text into which the site itself has put the name."""
        return self._any.sub(self.alias, text)

    def free_text(self, value: Any) -> Any:
        return _mapped(value, lambda key, it: self.prose(it) if key in FREE_TEXT_KEYS else it)

    def shown(self, value: Any) -> Any:
        goal_free = self.free_text(value)
        # Where the person is a reference level, the verdict's sentences name them.
        change = self.generated if goal_free != value else self.prose
        return _mapped(goal_free, lambda _, it: it if it in self.names else change(it))

    @cached_property
    def _full(self) -> re.Pattern[str]:
        return self._pattern(name for name in self.names if " " in name)

    @cached_property
    def _any(self) -> re.Pattern[str]:
        return self._pattern(self.names)

    def _pattern(self, names: Iterable[str]) -> re.Pattern[str]:
        addresses = [rf"(?<![.+-])(?i:{re.escape(it)})(?![.-]\w)" for it in self.addresses]
        longest_first = map(re.escape, sorted(names, key=len, reverse=True))
        return re.compile(rf"(?<!\w)(?:{'|'.join([*addresses, *longest_first])})(?!\w)")


def scrub(scrubber: Scrubber, projects: Collection[int], courses: Collection[int]) -> None:
    """Only where the person has been, since a namesake elsewhere is someone else."""
    for model in apps.get_models():
        label = model._meta.label
        # A roster line is one person's, and a namesake keeps theirs.
        if label == "courses.Enrolment" or (where := _within(model, projects, courses)) is None:
            continue
        rows = model._base_manager.filter(where)
        words = scrubber.generated if label == "reviews.GradeChange" else scrubber.prose
        for field in model._meta.local_fields:
            if field.name in PROSE and isinstance(field, CharField | TextField):
                _rewrite(rows.exclude(**{field.name: ""}), field.name, words, field.max_length)
        for name in COMPUTED_WITH.get(label, ()):
            _rewrite(rows, name, scrubber.free_text)
        for name in SHOWN.get(label, ()):
            _rewrite(rows, name, scrubber.shown)


def path_to(model: type[Model], top: type[Model]) -> str | None:
    """The lookup from a row to the project or the course that it belongs to."""
    if model is top:
        return "pk"
    parents = [
        (field.name, parent)
        for field in model._meta.local_fields
        if isinstance(parent := field.related_model, type) and not field.null
    ]
    paths = (f"{name}__{rest}" for name, parent in parents if (rest := path_to(parent, top)))
    return min(paths, key=len, default=None)


def _within(model: type[Model], projects: Collection[int], courses: Collection[int]) -> Q | None:
    for top, ids in (Project, projects), (Course, courses):
        if path := path_to(model, top):
            return Q(**{f"{path}__in": ids})
    return None


def _rewrite(
    rows: QuerySet[Any], field: str, change: Callable[[Any], Any], longest: int | None = None
) -> None:
    cells = rows.order_by().values_list("pk", field).iterator(200)
    for pk, new in [(pk, new) for pk, old in cells if (new := change(old)) != old]:
        rows.model._base_manager.filter(pk=pk).update(**{field: new[:longest] if longest else new})


def _mapped(value: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    """JSON with each string changed, given the key that it is under."""
    if isinstance(value, dict):
        return {name: _mapped(item, change, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_mapped(item, change, key) for item in value]
    return change(key, value) if isinstance(value, str) else value
