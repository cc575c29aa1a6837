"""One of everything that a route can name, in a course's team and in a project outside it."""

from datetime import timedelta
from types import SimpleNamespace

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from projects.reviews.submitting import Work, submit
from projects.semester.staffing import add_staff, give_teams
from projects.teams.actions import add_member, create_project
from projects.teams.next_steps import add_next_step
from serving.actions import deploy
from serving.batches.actions import score_file
from serving.traffic.actions import draw_sample
from serving.traffic.models import KeptRow
from tests.conftest import Person
from tests.examples import as_csv, customers
from tests.private import photos, send_results, thumbnails
from tests.scenes import make_split, post, train, upload


def set_scene(classroom, rows=200):
    """By role: the person, and the ids that stand for the names in the rules.

    A course's teams have no owner, so the owner is asked about a project outside the course.
    """
    course, red, teacher = classroom.course, classroom.red, classroom.instructor.user
    owner, reviewer, other = (Person(f"{it}@example.org") for it in ("owner", "reviewer", "other"))
    add_member(red, reviewer.user.email, "reviewer", by=teacher)
    give_teams(
        add_staff(course, other.user.email, "assistant", by=teacher), [classroom.blue], by=teacher
    )
    in_red = furnish_red(classroom, rows)
    outside = _furnish(create_project("Own", by=owner.user), owner, owner.user)
    people = {
        "anonymous": None,
        "outsider": classroom.outsider,
        "reviewer": reviewer,
        "member": classroom.ada,
        "owner": owner,
        "classmate": classroom.cy,
        "assistant": classroom.assistant,
        "other assistant": other,
        "instructor": classroom.instructor,
    }
    return {
        role: (person, in_red | outside if role == "owner" else in_red)
        for role, person in people.items()
    }


def furnish_red(classroom, rows=200):
    """The ids of a team's things, and of its course's."""
    Person("guest@example.org")
    ids = _furnish(classroom.red, classroom.ada, classroom.instructor.user, rows)
    return ids | _furnish_course(classroom) | {"red": classroom.red.pk, "red_split": ids["split"]}


def _furnish(project, author, manager, rows=200):
    team = SimpleNamespace(project=project, owner=author)
    content = as_csv(customers(rows))
    parcel = send_results(author, project, photos(40), files=thumbnails(["p0"]), new_split=True)
    unsplit, dataset = upload(team, content), upload(team, content)
    split = make_split(team, dataset)
    run, parts = train(team, split, curve=True), split.load()
    tally = post(author, f"runs/{run.pk}/tallies/", {"size": 3, "categories": ["New"]})
    author.api.put(
        f"/api/v1/tallies/{tally['id']}/marks/{tally['items'][0]}/", {"categories": ["New"]}
    )
    invited = add_member(project, "invited@example.org", "reviewer", by=manager)
    return {
        "project": project.pk,
        "parcel": parcel["id"],
        "private_run": parcel["run"],
        "guest": add_member(project, "guest@example.org", "reviewer", by=manager).pk,
        "invitation": invited.invitation.pk,
        "token": invited.link.split("/")[-2],
        "step": add_next_step(project, "More rows", owner=None, by=author.user).pk,
        "dataset": dataset.pk,
        "upload": dataset.uploads.get().pk,
        "unsplit_upload": unsplit.uploads.get().pk,
        "goal": run.goal_id,
        "split": split.pk,
        "pool": project.pools.create(number=1, name="walls.zip", images=4).pk,
        "dev_row": parts.ids_in("dev")[0],
        "test_row": parts.ids_in("test")[0],
        "run": run.pk,
        "onnx": split.onnx_models.create(project=project, number=1, name="Net").pk,
        "job": run.job_id,
        "curve_run": run.number,
        "inspection": run.inspections.create(project=project, number=1).pk,
        "analysis": post(author, f"runs/{run.pk}/analyses/", {"kind": "importance"})["id"],
        "tally": tally["id"],
        "item": tally["items"][0],
        "category": run.tallies.get().categories.get().pk,
        "labelling": post(author, f"runs/{run.pk}/labellings/", {"kind": "humans"})["id"],
        **_furnish_deployment(run, author, content),
    }


def _furnish_deployment(run, author, content):
    deployment, _ = deploy(run, by=author.user)
    inputs = '{"tenure": 3, "calls": 2, "plan": "basic", "bill": 30}'
    now = timezone.now().timestamp()
    live_row = KeptRow.objects.create(
        version=deployment.current, at=now, place=0, priority=0, inputs=inputs
    )
    return {
        "sample": draw_sample(deployment.current, by=author.user).pk,
        "live_row": live_row.pk,
        "deployment": deployment.pk,
        "deployment_key": deployment.keys.get().pk,
        "deployment_version": deployment.current.pk,
        "batch": score_file(deployment, SimpleUploadedFile("new.csv", content), by=author.user).pk,
    }


def _furnish_course(classroom):
    course, red = classroom.course, classroom.red
    due, work = timezone.now() + timedelta(days=1), Work("Because.", "More.", red.runs.first())
    private, reviewed = (
        submit(
            red,
            course.milestones.create(title=title, due=due, peer_review=True),
            work,
            by=classroom.ada.user,
        )
        for title in ("Unreviewed", "Read by Blue")
    )
    # Never handed out, so that Red keeps the use of its own data.
    task = course.tasks.create(name="Task", looks=1, stored_goal=red.goals.first().stored)
    return {
        "course": course.pk,
        "student": classroom.student("ada").pk,
        "post": course.staff.get(user=classroom.assistant.user).pk,
        "task": task.pk,
        "saved": course.saved_comments.create(text="Say why.").pk,
        "milestone": private.milestone_id,
        "submission": private.pk,
        "peer_submission": reviewed.pk,
        "peer_review": reviewed.peer_reviews.create(project=classroom.blue).pk,
        "notification": classroom.ada.user.notifications.first().pk,
    }
