"""Pages that show several examples at once: the grid, and the disagreements."""

from dataclasses import dataclass, replace

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from diagnostics.errors import Refused
from projects.accounts.requests import SignedIn
from projects.tallies.categories import Scheme
from projects.tallies.forms import posted_opinion, whole_numbers
from projects.tallies.marking import Opinion, Stale, save_mark, settle
from projects.tallies.models import Item, Settlement
from projects.tallies.pages import tally_for
from projects.tallies.shares import Share, own_mark, said
from projects.tallies.votes import Votes
from projects.tallies.workbench import with_marks
from projects.teams.pages import project_page

TILES = 24


@dataclass(frozen=True)
class Tile:
    item: Item
    ticks: list[int]
    version: int
    # The ticks that are saved, so that a tile that nobody touched is not saved again.
    was: str
    # Whether the user has marked it since the newest category was added.
    judged: bool = False
    problem: str = ""


def grid(request: SignedIn, pk: int) -> HttpResponse:
    tally, user = tally_for(request.user, pk), request.user
    scheme = Scheme.of(tally)
    page = Paginator(Share.of(tally, scheme, user).numbers, TILES).get_page(request.GET.get("page"))
    problems: dict[int, Tile] = {}
    if request.method == "POST":
        sent = whole_numbers(request.POST, "n")[:TILES]
        for item in with_marks(tally).filter(number__in=sent):
            if refused := _save_tile(request, item, scheme):
                problems[item.number] = refused
        if not problems:
            following = f"{request.path}?page={page.number + 1}"
            return redirect(following if page.has_next() else tally)

    tiles = []
    for item in with_marks(tally).filter(number__in=[*page, *problems]):
        own = own_mark(item, user)
        ticks = scheme.resolve(own.ticks if own else ())
        judged = own is not None and own.edition >= scheme.newest
        tile = Tile(item, ticks, own.version if own else 0, str(ticks), judged)
        tiles.append(problems.get(item.number, tile))
    context = {"tally": tally, "scheme": scheme, "page": page, "tiles": tiles}
    context["ready"] = all(tile.item.example for tile in tiles)
    return project_page(request, tally.project, "tallies/grid.html", **context, problems=problems)


def _save_tile(request: SignedIn, item: Item, scheme: Scheme) -> Tile | None:
    """The tile as it was sent, if it could not be saved."""
    opinion, own = posted_opinion(request.POST, f"{item.number}-"), own_mark(item, request.user)
    ticks = scheme.resolve(opinion.ticks)
    untouched = request.POST.get(f"{item.number}-was") == str(sorted(opinion.ticks))
    if untouched and own and own.version != opinion.version:
        return None
    try:
        save_mark(item, opinion, scheme, by=request.user)
    except Refused as refusal:
        return Tile(item, ticks, own.version if own else 0, "", problem=refusal.message)
    return None


def disagreements(request: SignedIn, pk: int) -> HttpResponse:
    """The first dispute among the examples that the user has marked, or the example `?n=`."""
    tally, user, problem = tally_for(request.user, pk), request.user, ""
    votes = Votes.of(tally)
    scheme, own = votes.scheme, {it.item_id: it for it in votes.marks if it.by_id == user.pk}
    judged = {
        item.number
        for item in votes.items
        if item.pk in own and own[item.pk].edition >= scheme.newest
    }
    queue = [number for number in votes.disputed if number in judged]
    unseen = [number for number in votes.disputed if number not in judged]
    context: dict[str, object] = {
        "tally": tally,
        "scheme": scheme,
        "queue": queue,
        "unseen": unseen,
    }
    asked = request.GET.get("n", "")
    number = next((n for n in judged if str(n) == asked), queue[0] if queue and not asked else None)
    if number is None:
        if request.method == "POST":
            raise Refused("Make your own mark on this example before you settle it.")
        return project_page(request, tally.project, "tallies/disagreements.html", **context)

    item = get_object_or_404(with_marks(tally), number=number)
    if settled := Settlement.objects.filter(item=item).first():
        opinion = Opinion(settled.ticks, settled.note, settled.version)
    else:
        counted = zip(scheme.tickable, votes.counted[number - 1], strict=True)
        opinion = Opinion([category.pk for category, vote in counted if vote == 1], "", 0)
    if request.method == "POST":
        opinion = posted_opinion(request.POST)
        try:
            settle(item, opinion, scheme, by=user)
            return redirect("tallies:disagreements", tally.pk)
        except Stale as stale:
            problem = f"{stale.message} Settle it again to replace that."
            opinion = replace(opinion, version=stale.current.version)
        except Refused as refusal:
            problem = refusal.message
    context |= {
        "item": item,
        "others": [said(mark, scheme) for mark in item.marks.all()],
        "opinion": opinion,
        "ticks": scheme.resolve(opinion.ticks),
        "following": next((other for other in queue if other > number), None),
        "problem": problem,
    }
    return project_page(request, tally.project, "tallies/disagreements.html", **context)
