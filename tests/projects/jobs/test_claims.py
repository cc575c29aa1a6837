from datetime import timedelta

import pytest
from django.utils import timezone

from projects.jobs import supervision, turns
from projects.jobs.claims import claim_next
from projects.jobs.models import Job
from projects.jobs.timer import Timer
from projects.teams.actions import create_project


@pytest.fixture
def other(team):
    return create_project("Other", by=team.outsider.user)


def served_in_order():
    order = []
    while claim := claim_next():
        order.append(claim.job_id)
        claim.finish()
    return order


def fall_silent():
    Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=5))


def test_a_team_with_fifty_jobs_delays_another_by_one(queue, other):
    many = [queue().pk for _ in range(50)]
    late = queue(project=other).pk
    assert served_in_order() == [many[0], late, *many[1:]]


def test_the_place_shown_is_the_order_served(queue, other, django_assert_num_queries):
    queue()
    served_in_order()
    jobs = [queue(), queue(), queue(), queue(project=other), queue(project=other)]
    with django_assert_num_queries(len(jobs)):
        places = [turns.place(job) for job in jobs]
    assert places == [2, 4, 5, 1, 3]
    order = served_in_order()
    assert [order.index(job.pk) + 1 for job in jobs] == places


def test_a_job_waits_for_its_teams_earlier_one_but_not_for_another_teams(queue, other):
    first, _, theirs = queue(), queue(), queue(project=other)
    assert [claim_next().job_id, claim_next().job_id, claim_next()] == [first.pk, theirs.pk, None]


@pytest.mark.parametrize("seen", [0, 1], ids=["the same job", "the same team"])
def test_a_worker_that_loses_the_race_claims_nothing(queue, monkeypatch, seen):
    jobs = [queue(), queue()]
    claim_next()
    monkeypatch.setattr(turns, "next_up", iter([jobs[seen], None]).__next__)
    assert claim_next() is None


def test_an_earlier_attempt_can_change_nothing(queue):
    job = queue()
    stale = claim_next()
    stale.interrupt()
    claim_next()
    assert not stale.beat(0.9, "Old news")
    assert not stale.finish()
    stale.fail("Old news")
    stale.interrupt()
    stale.release()
    job.refresh_from_db()
    assert (job.status, job.attempt, job.interruptions, job.error) == ("running", 2, 1, "")


def test_the_timer_requeues_a_silent_job_and_starts_work_on_it(queue):
    job, starts = queue(), []
    timer = Timer(1, lambda: starts.append(1))
    claim_next()
    timer.tick()
    assert (Job.objects.get(pk=job.pk).status, starts) == ("running", [])
    fall_silent()
    timer.tick()
    assert (Job.objects.get(pk=job.pk).status, starts) == ("queued", [1])


def test_a_workers_own_job_survives_the_laptop_sleeping(queue, monkeypatch):
    job = queue()
    monkeypatch.setattr(supervision, "held", {claim_next()})
    fall_silent()
    Timer(1, list).tick()
    assert Job.objects.get(pk=job.pk).status == "running"
