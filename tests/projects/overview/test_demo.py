from django.contrib.auth import authenticate

from projects.accounts.actions import first_account, hand_over
from projects.accounts.models import User
from projects.courses.models import Course
from projects.jobs.models import Job
from projects.overview.demo import start_demo
from projects.reviews.models import Submission
from projects.runs.models import Run
from projects.tallies.models import Mark


def test_starting_it_computes_nothing_and_makes_the_first_account_its_instructor(db):
    user, _ = first_account()
    start_demo(user)
    assert list(Job.objects.values_list("status", flat=True)) == ["queued"]
    (course,) = Course.objects.visible_to(user)
    assert course.staff.get(user=user).role == "instructor"
    assert course.projects.count() == 4


def test_its_accounts_are_called_examples_and_cannot_sign_in_even_with_a_password(db):
    user, _ = first_account()
    start_demo(user)
    examples = User.objects.exclude(pk=user.pk)
    assert all(it.name.startswith("Example ") and not it.has_usable_password() for it in examples)
    hand_over(examples[0].email, "a test password", verified=True)
    assert authenticate(email=examples[0].email, password="a test password") is None


def test_each_team_gets_the_verdict_or_the_finding_that_was_planted(jobs_run):
    user, _ = first_account()
    own = start_demo(user)
    assert set(Job.objects.values_list("status", "error")) == {("done", "")}

    def report(name):
        return Run.objects.get(project__name=f"Example: {name}").evaluation.report

    assert report("odd or even").verdict == "bias"
    assert report("one deep tree").verdict == "variance"
    assert report("a second scanner").verdict == "mismatch"
    leaks = [it for it in report("too good to be true").findings if it.code == "target-leak"]
    assert [leak.columns for leak in leaks] == [("follow-up",)]
    assert [run.evaluation.verdict for run in own.runs.order_by("number")[:2]] == [
        "bias",
        "variance",
    ]
    wrong = Submission.objects.filter(contradicts=True)
    assert [it.project.name for it in wrong] == ["Example: one deep tree"]
    assert set(Mark.objects.values_list("note", flat=True)) == {
        "An example mark, made by a rule from the label."
    }
