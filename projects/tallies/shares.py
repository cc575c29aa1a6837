"""What falls to one reviewer, and which of the others' marks they may see."""

from dataclasses import dataclass

from projects.accounts.models import User
from projects.tallies.categories import Scheme
from projects.tallies.models import Item, Mark, Tally
from projects.tallies.votes import FORMER_MEMBER


@dataclass(frozen=True)
class Share:
    """Example numbers, ascending."""

    # Whether these were dealt to the reviewer. If not, the whole sample is open to them.
    dealt: bool
    numbers: list[int]
    unmarked: list[int]
    # Marked before the newest category existed.
    behind: list[int]

    @classmethod
    def of(cls, tally: Tally, scheme: Scheme, user: User) -> "Share":
        marks = Mark.objects.filter(item__tally=tally, by=user)
        editions = dict(marks.values_list("item__number", "edition"))
        dealt = tally.reviewers.contains(user)
        items = tally.items.filter(reviewers=user) if dealt else tally.items.all()
        numbers = sorted({*items.values_list("number", flat=True), *editions})
        newest = scheme.newest
        return cls(
            dealt,
            numbers,
            [number for number in numbers if number not in editions],
            [number for number in numbers if editions.get(number, newest) < newest],
        )

    @property
    def marked(self) -> int:
        return len(self.numbers) - len(self.unmarked)

    @property
    def owes_marks(self) -> bool:
        return bool(self.behind or (self.dealt and self.unmarked))

    @property
    def judged(self) -> set[int]:
        """Only here may the others' marks be shown, since any other can still be marked."""
        return set(self.numbers).difference(self.unmarked, self.behind)

    def to_do(self, *, again: bool) -> list[int]:
        return self.behind if again else self.unmarked

    def after(self, number: int, *, again: bool) -> int | None:
        """The next one to do, going round to any that were passed over."""
        rest = [other for other in self.to_do(again=again) if other != number]
        return next((other for other in rest if other > number), rest[0] if rest else None)


@dataclass(frozen=True)
class Said:
    who: str
    names: list[str]
    note: str


def own_mark(item: Item, user: User) -> Mark | None:
    """Prefetch the items' marks first."""
    return next((mark for mark in item.marks.all() if mark.by_id == user.pk), None)


def others_said(item: Item, scheme: Scheme, user: User) -> list[Said]:
    """Nothing until the user has judged the example, blind, for every category."""
    own = own_mark(item, user)
    if own is None or own.edition < scheme.newest:
        return []
    return [said(mark, scheme) for mark in item.marks.all() if mark != own]


def said(mark: Mark, scheme: Scheme) -> Said:
    return Said(str(mark.by or FORMER_MEMBER), scheme.names(mark), mark.note)
