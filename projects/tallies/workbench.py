"""The page where examples are marked one at a time, and what its script asks for."""

from dataclasses import replace

from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch, QuerySet
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_POST

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.accounts.requests import SignedIn
from projects.tallies.categories import Scheme, add_category
from projects.tallies.forms import posted_opinion, whole_numbers
from projects.tallies.marking import Opinion, Stale, save_mark
from projects.tallies.models import Item, Mark, Tally
from projects.tallies.pages import tally_for
from projects.tallies.shares import Share, others_said, own_mark
from projects.teams.pages import project_page

MOST_CARDS = 20
_TO_MARK = ("tally__edition", "tally__project__course")


def resume(request: SignedIn, pk: int) -> HttpResponse:
    """Opens the first example that is left to do. `?again=1` is the second pass."""
    tally, again = tally_for(request.user, pk), "again" in request.GET
    return _on_to(
        tally, Share.of(tally, Scheme.of(tally), request.user).after(0, again=again), again
    )


def example(request: SignedIn, pk: int, number: int) -> HttpResponse:
    tally, again = tally_for(request.user, pk), "again" in request.GET
    item = get_object_or_404(with_marks(tally), number=number)
    own, problem = own_mark(item, request.user), ""
    opinion = Opinion(own.ticks, own.note, own.version) if own else Opinion((), "", 0)
    if request.method == "POST":
        opinion = posted_opinion(request.POST)
        try:
            if name := request.POST.get("name", "").strip():
                opinion = _with_new_category(tally, opinion, name, request.user)
            scheme = Scheme.of(tally)
            save_mark(item, opinion, scheme, by=request.user)
        except Stale as stale:
            problem = f"{stale.message} Save again to replace that with what is below."
            opinion = replace(opinion, version=stale.current.version)
        except Refused as refusal:
            problem = refusal.message
        else:
            following = Share.of(tally, scheme, request.user).after(number, again=again)
            return _on_to(tally, number if "stay" in request.POST else following, again)

    scheme = Scheme.of(tally)
    share = Share.of(tally, scheme, request.user)
    state = {
        "numbers": share.numbers,
        "toDo": share.to_do(again=again),
        "card": _card(item, scheme, request.user, with_example=False),
    }
    return project_page(
        request,
        tally.project,
        "tallies/workbench.html",
        tally=tally,
        item=item,
        scheme=scheme,
        share=share,
        again=again,
        left=len(share.to_do(again=again)),
        previous=max((other for other in share.numbers if other < number), default=None),
        opinion=opinion,
        ticks=scheme.resolve(opinion.ticks),
        others=others_said(item, scheme, request.user),
        problem=problem,
        state=state,
    )


def cards(request: SignedIn, pk: int) -> HttpResponse:
    """The examples `?n=`, several at once, so that the next one is there before it is needed."""
    tally = tally_for(request.user, pk)
    numbers = whole_numbers(request.GET, "n")[:MOST_CARDS]
    items, scheme = with_marks(tally).filter(number__in=numbers), Scheme.of(tally)
    return JsonResponse({"cards": [_card(item, scheme, request.user) for item in items]})


@require_POST
def mark(request: SignedIn, pk: int, number: int) -> HttpResponse:
    # Whoever may mark may also see, so the slower check of who sees is made only on a refusal.
    items = Item.objects.select_related("tally__project").only(*_TO_MARK)
    item = get_object_or_404(items, tally=pk, number=number)
    opinion, scheme = posted_opinion(request.POST), Scheme.of(item.tally)
    news = {} if opinion.edition == item.tally.edition else _categories(item.tally, scheme)
    try:
        saved = save_mark(item, opinion, scheme, by=request.user)
    except PermissionDenied:
        tally_for(request.user, pk)
        raise
    except Stale as stale:
        current = stale.current
        theirs = {"ticks": current.ticks, "note": current.note, "version": current.version}
        return JsonResponse({"problem": stale.message, "saved": theirs, **news}, status=409)
    except Refused as refusal:
        return JsonResponse({"problem": refusal.message, **news}, status=400)
    return JsonResponse({"version": saved.version, **news})


@require_POST
def new_category(request: SignedIn, pk: int) -> HttpResponse:
    tally = tally_for(request.user, pk)
    try:
        category = add_category(tally, request.POST.get("name", ""), by=request.user)
    except Refused as refusal:
        return JsonResponse({"problem": refusal.message}, status=400)
    return JsonResponse({"id": category.pk, **_categories(tally, Scheme.of(tally))})


def with_marks(tally: Tally) -> QuerySet[Item]:
    marks = Mark.objects.select_related("by").order_by("id")
    return tally.items.prefetch_related(Prefetch("marks", marks))


def _with_new_category(tally: Tally, opinion: Opinion, name: str, by: User) -> Opinion:
    up_to_date = Scheme.of(tally).newest <= (opinion.edition or 0)
    category = add_category(tally, name, by=by)
    edition = tally.edition if up_to_date else opinion.edition
    return replace(opinion, ticks=[*opinion.ticks, category.pk], edition=edition)


def _on_to(tally: Tally, number: int | None, again: bool) -> HttpResponse:
    if number is None:
        return redirect(tally)
    return redirect(reverse("tallies:example", args=[tally.pk, number]) + "?again=1" * again)


def _card(
    item: Item, scheme: Scheme, user: User, *, with_example: bool = True
) -> dict[str, object]:
    own, others = own_mark(item, user), others_said(item, scheme, user)
    shown = {"example": item.example, "part": item.part}
    return {
        "number": item.number,
        "html": render_to_string("tallies/_example.html", shown)
        if with_example and item.example
        else None,
        "others": render_to_string("tallies/_others.html", {"others": others}) if others else "",
        "ticks": own.ticks if own else [],
        "note": own.note if own else "",
        "version": own.version if own else 0,
        "edition": own.edition if own else None,
    }


def _categories(tally: Tally, scheme: Scheme) -> dict[str, object]:
    html = render_to_string("tallies/_ticks.html", {"scheme": scheme, "keys": True})
    listed = {"html": html, "edition": tally.edition, "newest": scheme.newest}
    return {"categories": listed | {"meaning": scheme.meaning}}
