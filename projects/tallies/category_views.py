"""One category's page: its examples, its name, and the step that the team takes about it."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from diagnostics.errors import Refused
from projects.accounts.requests import SignedIn
from projects.tallies import categories
from projects.tallies.answer import answer_of
from projects.tallies.categories import Scheme
from projects.tallies.forms import NextStepForm
from projects.tallies.models import Category, Settlement
from projects.tallies.shares import Share, said
from projects.tallies.workbench import with_marks
from projects.teams.next_steps import add_next_step
from projects.teams.pages import project_page
from projects.web.refusals import shown_on

EXAMPLES_PER_PAGE = 24


def category(request: SignedIn, pk: int) -> HttpResponse:
    category = get_object_or_404(Category.objects.visible_to(request.user), pk=pk)
    if category.merged_into_id:
        return redirect("tallies:category", category.merged_into_id)
    tally, user, scheme, problem = category.tally, request.user, Scheme.of(category.tally), ""
    sent = request.POST if "text" in request.POST else None
    step_form = NextStepForm(sent, tally, f"Fix the “{category}” errors", user)
    if step_form.is_valid():
        with shown_on(step_form):
            source, link = f"{tally}, “{category}”", request.path
            step = step_form.cleaned_data
            add_next_step(tally.project, **step, source=source, link=link, by=user)
            return redirect(f"{tally.project.get_absolute_url()}#next-steps")
    elif request.method == "POST" and not sent:
        try:
            _change(request, category, scheme)
            return redirect(tally)
        except Refused as refusal:
            problem = refusal.message

    answer = answer_of(tally)
    line, other = next(pair for pair in answer.side_by_side if pair[0].category == category)
    rows = {*line.rows, *(other.rows if other else ())}
    held = [n for n, row in tally.items.values_list("number", "row") if row in rows]
    # That an example is listed here gives its marks away.
    judged = Share.of(tally, scheme, user).judged
    shown = held if category.by_rule else [number for number in held if number in judged]
    page = Paginator(shown, EXAMPLES_PER_PAGE).get_page(request.GET.get("page"))
    settled = Settlement.objects.filter(item__tally=tally).values_list("item", flat=True)
    return project_page(
        request,
        tally.project,
        "tallies/category.html",
        tally=tally,
        category=category,
        dev=answer.dev,
        line=line,
        page=page,
        examples=[
            (item, [said(it, scheme) for it in item.marks.all()] if item.number in judged else [])
            for item in with_marks(tally).filter(number__in=list(page))
        ],
        settled=set(settled),
        hidden=len(held) - len(shown),
        others=[other for other in scheme.tickable if other != category],
        step_form=step_form,
        name=request.POST.get("name", category.name),
        problem=problem,
    )


def _change(request: SignedIn, category: Category, scheme: Scheme) -> None:
    if "remove" in request.POST:
        categories.remove_category(category, by=request.user)
    elif "into" in request.POST:
        into = next((it for it in scheme.current if str(it.pk) == request.POST["into"]), None)
        if into is None:
            raise Refused("The other category has been merged or removed in the meantime.")
        categories.merge_category(category, into, by=request.user)
    else:
        categories.rename_category(category, request.POST.get("name", ""), by=request.user)
