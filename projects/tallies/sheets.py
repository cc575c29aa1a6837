"""The classic spreadsheet: a row for each example, a column for each category, and totals."""

import math
from collections import defaultdict

from projects.accounts.models import User
from projects.tallies.answer import answer_of
from projects.tallies.categories import Scheme, name_key
from projects.tallies.models import Item, Mark, Tally
from projects.tallies.shares import Share
from projects.tallies.votes import Votes
from projects.web.spreadsheets import Cell

ROW_ID = "Row id"
ABOUT = ("Example", ROW_ID, "Part", "Label", "Prediction", "Confidence", "Content")
OF_LOSSES = ("Example", ROW_ID, "Part", "Loss", "Output", "Content")
NOTES, MARKED_BY, VERSION = "Notes", "Marked by", "Version"
RESERVED = frozenset(map(name_key, (*ABOUT, *OF_LOSSES, NOTES, MARKED_BY, VERSION)))
# Goes after a category that has the name of one of the sheet's own columns.
CATEGORY = " (category)"

Sheet = tuple[list[str], list[list[Cell]]]


def team_sheet(tally: Tally, user: User) -> Sheet:
    """Each example as it is counted. While marking goes on, only those that the user has judged."""
    votes, about = Votes.of(tally), _about_heads(tally)
    share, counted = Share.of(tally, votes.scheme, user), votes.counted.tolist()
    marks: dict[int, list[Mark]] = defaultdict(list)
    for mark in votes.marks:
        marks[mark.item_id].append(mark)
    # A divided tally would otherwise be whole in nobody's sheet.
    finished = len(marks) == len(counted) and not share.owes_marks
    rows, judged = [], share.judged
    for item, ticks in zip(tally.items.all(), counted, strict=False):
        version = next((mark.version for mark in marks[item.pk] if mark.by_id == user.pk), 0)
        if not finished and item.number not in judged:
            rows.append([*_about(item, about), *[None] * (len(ticks) + 2), version])
            continue
        says = [(votes.who(mark), mark.note) for mark in marks[item.pk]]
        notes = [f"{who}: {note}" if says[1:] else note for who, note in says if note]
        cells: list[Cell] = [None if math.isnan(it) else it if it % 1 else int(it) for it in ticks]
        who = ", ".join(who for who, _ in says)
        rows.append([*_about(item, about), *cells, "\n".join(notes), who, version])

    ceilings = {line.category: line.ceiling for line in answer_of(tally, votes).dev.lines}
    each, gap = [ceilings[it] for it in votes.scheme.tickable], [None] * (len(about) - 1)
    whole = "errors" if tally.run.split.target.classes else "loss"
    rows.append([f"Share of dev {whole}", *gap, *(it.share.value if it else None for it in each)])
    rows.append(["Dev error if fixed", *gap, *(it.left.value if it else None for it in each)])
    if not finished and len(judged) < len(counted):
        rows.append(["Examples that you have not marked are blank here, but count in the totals."])
    heads = [*about, *_headings(votes.scheme), NOTES, MARKED_BY, VERSION]
    return heads, [[*row, *[None] * (len(heads) - len(row))] for row in rows]


def own_sheet(tally: Tally, user: User) -> Sheet:
    """The user's examples with their own marks alone, to fill in and bring back."""
    scheme, about = Scheme.of(tally), _about_heads(tally)
    marks = {mark.item_id: mark for mark in Mark.objects.filter(item__tally=tally, by=user)}
    rows = []
    for item in tally.items.filter(number__in=Share.of(tally, scheme, user).numbers):
        mark = marks.get(item.pk) or Mark(edition=-1, version=0)
        ticks = scheme.resolve(mark.ticks)
        cells = [
            int(it.pk in ticks) if it.since <= mark.edition else None for it in scheme.tickable
        ]
        rows.append([*_about(item, about), *cells, mark.note, mark.version])
    return [*about, *_headings(scheme), NOTES, VERSION], rows


def _headings(scheme: Scheme) -> list[str]:
    return [it.name + CATEGORY * (name_key(it.name) in RESERVED) for it in scheme.tickable]


def _about_heads(tally: Tally) -> tuple[str, ...]:
    return OF_LOSSES if tally.run.split.target.task == "loss" else ABOUT


def _about(item: Item, heads: tuple[str, ...]) -> list[Cell]:
    cells: list[Cell] = [item.number, item.row, item.part.replace("_", "-")]
    if (example := item.example) is None:
        return [*cells, *[None] * (len(heads) - len(cells))]
    content = [passage.text for passage in example.passages]
    content += [f"{value.column}: {value.text}" for value in example.values]
    if example.loss:
        loss = float(example.loss.replace(",", ""))
        return [*cells, loss, example.output[:1_000], "; ".join(content)[:1_000]]
    confidence = example.confidence and round(example.confidence, 4)
    return [*cells, example.label, example.predicted, confidence, "; ".join(content)[:1_000]]
