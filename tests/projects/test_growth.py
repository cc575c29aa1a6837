"""What must not cost more queries, files or memory as a team or a course grows."""

from datetime import timedelta

import psutil
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from diagnostics.charts import drawing
from projects.datasets.models import Split
from projects.datasets.seal import seal_on
from projects.datasets.serializers import DatasetSerializer
from projects.reviews.peers import assign_peers
from projects.reviews.submitting import Work, submit
from tests.scenes import post
from tests.stack import wait_for
from tests.tallying import mark, page, start


def queries(ask):
    with CaptureQueriesContext(connection) as made:
        ask()
    return [query["sql"] for query in made]


def reread(team, dataset):
    return post(team.owner, f"datasets/{dataset.pk}/readings/", {"options": {}})


@pytest.mark.parametrize("path", ["", "rows/?part=dev&sort=-bill"])
def test_a_page_of_rows_asks_for_the_seal_once(team, split, path):
    made = queries(lambda: page(team.owner, f"/datasets/{split.dataset_id}/{path}"))
    assert sum('FROM "datasets_split"' in sql and '"lineage" =' in sql for sql in made) == 1


def test_the_seal_reads_no_split_twice_and_follows_a_new_one(team, split, monkeypatch):
    first, reads, load = seal_on(split.dataset).ids, [], Split.load
    monkeypatch.setattr(Split, "load", lambda it: reads.append(it) or load(it))
    assert seal_on(split.dataset).ids.tolist() == load(split).ids_in("test").tolist()
    assert reads == []

    again = {"seed": 1, "reason": "Another dev set", "release_seal": True}
    later = Split.objects.get(
        pk=post(team.owner, f"datasets/{split.dataset_id}/splits/", again)["id"]
    )
    assert seal_on(split.dataset).ids.tolist() == load(later).ids_in("test").tolist() != list(first)


def test_a_new_version_costs_no_query_for_each_earlier_one(team, split):
    def cost():
        unread = type(split.dataset).objects.get(pk=split.dataset_id)
        unread.stored_columns = []
        return len(queries(lambda: DatasetSerializer(unread).data))

    with_one = cost()
    reread(team, split.dataset)
    assert Split.objects.count() == 2
    assert cost() == with_one


def test_the_list_of_tallies_counts_each_example_once_in_the_same_queries(team, run):
    path, costs = f"/projects/{team.project.pk}/tallies/", []
    for size in (4, 6):
        tally = start(team.owner, run, size)
        for person, number in ((team.owner, 1), (team.member, 1), (team.member, size)):
            mark(person, tally, number, "dark")
        costs.append(len(queries(lambda: page(team.owner, path))))
    listed = team.owner.pages.get(path).context["tallies"]
    assert [(it.reviewed, it.drawn) for it in listed] == [(2, 6), (2, 4)]
    assert costs[0] == costs[1]


def test_pairing_more_teams_for_peer_review_takes_no_more_queries(classroom):
    course, teacher, costs = classroom.course, classroom.instructor.user, []
    dee = type(classroom.ada)("dee@example.org").user
    green = course.projects.create(name="Green")
    green.memberships.create(user=dee, role="member")
    teams = [(classroom.red, classroom.ada.user), (classroom.blue, classroom.cy.user), (green, dee)]
    for count in (2, 3):
        stage = course.milestones.create(title=f"Of {count}", due=timezone.now() + timedelta(1))
        for project, student in teams[:count]:
            submit(project, stage, Work("Because.", "More."), by=student)
        costs.append(len(queries(lambda stage=stage: assign_peers(stage, by=teacher))))
    assert costs[0] == costs[1]
    assert dee.notifications.get().link == green.peer_reviews.get().get_absolute_url()


def test_the_process_that_draws_charts_ends_when_idle_and_comes_back(monkeypatch):
    spec = '{"data": {"values": [{}]}, "mark": "point"}'
    monkeypatch.setattr(drawing, "IDLE_SECONDS", 0.01)
    first = drawing.draw(spec, {})
    wait_for(lambda: not psutil.pid_exists(drawing._drawer().pid))
    assert drawing.draw(spec, {}) == first
