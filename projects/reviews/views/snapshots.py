"""What a snapshot's readers share, a reviewing team among them: its charts and its comments."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from diagnostics.charts.curve import learning_curve
from diagnostics.charts.ladder import ladder
from diagnostics.errors import Refused
from diagnostics.withholding import without_verdict
from projects.accounts.requests import SignedIn
from projects.reviews import reviewing
from projects.reviews.forms import CommentForm
from projects.reviews.models import PeerReview, Submission
from projects.reviews.peers import open_reviews
from projects.teams.access import may, require, sees_verdicts, verdicts_withheld
from projects.teams.pages import project_page
from projects.web.charts import chart_response


def _opened(request: SignedIn, pk: int) -> tuple[Submission, PeerReview | None]:
    """With the peer review that lets the reader in, if it takes one."""
    if own := Submission.objects.visible_to(request.user).filter(pk=pk).first():
        return own, None
    if review := open_reviews(request.user).filter(submission=pk).first():
        return review.submission, review
    raise Http404


def _peers_see_verdict(review: PeerReview) -> bool:
    """On a shared task, another team's verdict is as good as one's own."""
    return not (verdicts_withheld(review.project) or verdicts_withheld(review.submission.project))


def peer_review(request: SignedIn, pk: int) -> HttpResponse:
    review = get_object_or_404(open_reviews(request.user), pk=pk)
    return project_page(
        request,
        review.project,
        "reviews/peer_review.html",
        submission=review.submission,
        snapshot=review.submission.snapshot,
        threads=reviewing.threads_by_part(review.comments.select_related("by")),
        can_comment=may(request.user, review.project, "edit"),
        show_verdict=_peers_see_verdict(review),
        as_peer=True,
    )


def chart(request: SignedIn, pk: int, name: str) -> HttpResponse:
    submission, review = _opened(request, pk)
    if submission.snapshot.run is None:
        raise Http404
    report = submission.snapshot.run.report
    if not (
        _peers_see_verdict(review) if review else sees_verdicts(request.user, submission.project)
    ):
        report = without_verdict(report)
    if name == "ladder":
        return chart_response(request, ladder(report))
    if name == "curve" and report.curve:
        reference = report.errors.reference.value if report.errors.reference else None
        return chart_response(request, learning_curve(report.curve, report.metric, reference))
    raise Http404


@require_POST
def comment(request: SignedIn, pk: int) -> HttpResponse:
    submission, review = _opened(request, pk)
    require(request.user, (review or submission).project, "review")
    form = CommentForm(request.POST)
    if not form.is_valid():
        raise Refused(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    sent = form.cleaned_data
    if sent.pop("keep"):
        reviewing.keep_comment(submission.milestone.course, sent["text"], by=request.user)
    made = reviewing.add_comment(submission, **sent, as_peer=review, by=request.user)
    return redirect(f"{(review or submission).get_absolute_url()}#{made.part}")
