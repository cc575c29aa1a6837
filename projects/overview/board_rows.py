"""The board's rows as HTML. A template takes several times as long over a hundred teams."""

from collections.abc import Iterable
from functools import lru_cache
from html import escape

from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from projects.overview.board import Row
from projects.reviews.deadlines import LABELS

_SIGNS = {"open": "", "overdue": "!", "waiting": "•", "changes": "↩", "approved": "✓"}


def as_html(rows: Iterable[Row]) -> SafeString:
    """Whatever people have typed passes through `escape`."""
    team_link = reverse("overview:project", args=[0]).replace("0", "{}")
    work_link = reverse("reviews:work", args=[0, 0]).replace("0", "{}")
    return mark_safe("".join(_row(row, team_link, work_link) for row in rows))


def _row(row: Row, team_link: str, work_link: str) -> str:
    it, verdict = row.standing, escape(row.standing.verdict)
    pips = "".join(
        f'<a href="{work_link.format(row.team, due.milestone.id)}" '
        + _pip(due.milestone.title, due.state)
        for due in row.dues
    )
    reasons = "".join(f'<span class="reason">{escape(reason)}</span> ' for reason in row.reasons)
    line = f'<svg class="trend" viewBox="0 0 60 16" aria-hidden="true"><polyline points="{it.trend}"/></svg>'  # noqa: E501
    badge = f'<span class="verdict verdict-{verdict}">{verdict}</span>'
    runs = f'<span class="interval">{it.runs:,} run{"" if it.runs == 1 else "s"}</span>'
    review = ""
    if row.waiting:
        link = work_link.format(row.team, row.waiting[0].milestone.id)
        review = f'<a class="btn btn-sm btn-outline-secondary" href="{link}">Review</a>'
    return (
        f'<tr><th scope="row"><a href="{team_link.format(row.team)}">{escape(row.name)}</a></th>'
        f'<td class="pips">{pips}</td><td class="reasons">{reasons}</td>'
        f'<td data-label="Dev error">{f"{it.error} {runs}" if it.runs else ""}</td>'
        f'<td data-label="Gain">{line if it.trend else ""}{it.gain}</td>'
        f"<td>{badge if verdict else ''}</td>"
        f'<td data-label="Active" class="interval">{_ago(row.idle)}</td><td>{review}</td></tr>'
    )


@lru_cache(maxsize=1_000)
def _pip(title: str, state: str) -> str:
    words = escape(f"{title}: {LABELS[state]}")
    return f'class="pip is-{state}" title="{words}" aria-label="{words}">{_SIGNS[state]}</a>'


def _ago(days: int | None) -> str:
    if days is None:
        return "never"
    return "in the last day" if days < 1 else "a day ago" if days == 1 else f"{days} days ago"
