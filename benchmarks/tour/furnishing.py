"""The scene of the access tests, grown to a size. Most of what is added is a copy of a real row."""

import json
import random
import time
from datetime import timedelta
from types import SimpleNamespace

import pandas as pd
from django.conf import settings
from django.core.management import call_command
from django.db import transaction
from django.utils import timezone

from benchmarks.rivals import large_course
from benchmarks.rivals.large_course import clone, saved
from benchmarks.tour.sizes import Size
from projects.courses.actions import Setup, create_course
from projects.datasets.models import Upload
from projects.reviews.planning import start_plan
from projects.runs.models import Run
from projects.tallies.models import Mark, Tally
from projects.teams.actions import create_project
from serving.models import Version
from serving.traffic.models import Count, KeptRow
from serving.traffic.recording.pocket import HOUR
from tests.access.scene import set_scene
from tests.classroom import Classroom
from tests.examples import as_csv, customers
from tests.graphs import by_tenure
from tests.private import photos
from tests.scenes import make_split, post, train, upload

RUNS_OF_OTHER_TEAMS = 30
CATEGORIES = ["Wrong label", "New customer", "Gaps"]


def furnish(size: Size) -> None:
    call_command("migrate", verbosity=0)
    room, chance = Classroom(), random.Random(0)
    red = SimpleNamespace(project=room.red, owner=room.ada)
    earlier = _earlier_versions(red, size)
    scene = set_scene(room, rows=size.rows)
    ids = scene["member"][1]
    run = Run.objects.get(pk=ids["run"])
    body = {"size": size.marked_examples, "categories": CATEGORIES}
    asked = room.ada.api.post(f"/api/v1/runs/{run.pk}/tallies/", body)
    tally = Tally.objects.get(pk=asked.json()["id"])
    source = _source(room.outsider)
    with transaction.atomic():
        dataset = run.split.dataset
        room.red.datasets.filter(pk__in=earlier).update(lineage=dataset.lineage)
        Upload.objects.filter(dataset__in=earlier).update(file=dataset.uploads.get().file.name)
        room.red.datasets.filter(pk=dataset.pk).update(version=size.data_versions)
        large_course.copy_runs([run] * (size.runs - 1), run.split, run.goal, timezone.now())
        _mark(tally, [room.ada.user, room.ben.user], chance)
        for _ in range(size.tallies - 1):
            large_course.copy_tally(tally, run, room.ada.user, chance)
        _serve(Version.objects.get(pk=ids["deployment_version"]), size, chance)
        _enrol(room, source, size, chance)
    marked = {"tally": tally.pk, "item": tally.item_ids[1], "category": tally.categories.first().pk}
    marked["other_run"] = run.split.runs.exclude(pk=run.pk).first().pk
    _write_uploads(run, size)
    people = {
        role: (person and person.user.email, own | marked if own["run"] == run.pk else own)
        for role, (person, own) in scene.items()
    }
    (settings.DATA_DIR / "scene.json").write_text(json.dumps(people, default=int))


def _write_uploads(run, size):
    parts = run.split.load()
    ids = [row for part in ("train", "dev", "test") for row in parts.ids_in(part)]
    students = (f"new{number}@example.org,New {number // 4}" for number in range(4 * size.teams))
    files = {
        "table": as_csv(customers(size.rows, seed=2)),
        "predictions": as_csv(pd.DataFrame({"row_id": ids, "predicted": "no"})),
        "results": as_csv(photos(size.rows)),
        "onnx": by_tenure(),
        "roster": "\n".join(["email,team", *students]).encode(),
    }
    (folder := settings.DATA_DIR / "to-send").mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)


def _earlier_versions(team, size):
    """Each has a split, and so a share in the seal."""
    first = upload(team, as_csv(customers(size.rows)))
    split, made = make_split(team, first), [first.pk]
    for number in range(2, size.data_versions):
        dataset = saved(first, number=number, version=number, job=saved(first.job))
        saved(split, number=number, dataset=dataset, job=saved(split.job))
        made.append(dataset.pk)
    return made


def _source(person):
    team = SimpleNamespace(project=create_project("Source", by=person.user), owner=person)
    split = make_split(team, upload(team, as_csv(customers(1_000))), reference=0.1)
    runs = [train(team, split, params={"max_depth": depth}) for depth in (1, 4, None)]
    post(person, f"runs/{runs[-1].pk}/tallies/", {"categories": CATEGORIES})
    return team.project


def _mark(tally, people, chance):
    kinds = [category.pk for category in tally.categories.all()]
    Mark.objects.bulk_create(
        Mark(item=item, ticks=[chance.choice(kinds)], edition=tally.edition, by=person)
        for item in tally.items.exclude(number=2)  # The visitor marks that one.
        for person in people
    )


def _serve(version, size, chance):
    for number in range(2, size.deployed_versions + 1):
        saved(version, number=number, job=saved(version.job))
    now, deployment = time.time(), version.deployment_id
    sums = {"requests": 50, "predictions": 50, "seconds": 0.1}
    line = Count(deployment_id=deployment, version=1, span=HOUR, **sums)
    Count.objects.bulk_create(
        clone(line, start=(int(now) // HOUR - hour) * HOUR, status=status, band=band)
        for hour in range(size.hours_of_traffic)
        for status, band in [(400, 0), *((200, band) for band in range(8))]
    )
    asked = customers(size.kept_requests, seed=1).drop(columns="left")
    KeptRow.objects.filter(version=version).update(said='["no", [0.9, 0.1]]')
    KeptRow.objects.bulk_create(
        KeptRow(
            version=version,
            at=now,
            answer_id=f"{number:024x}",
            place=0,
            priority=chance.random(),
            inputs=inputs,
            said=json.dumps(["no", [sure := chance.uniform(0.5, 1), 1 - sure]]),
        )
        for number, inputs in enumerate(asked.to_json(orient="records", lines=True).splitlines())
    )


def _enrol(room, source, size, chance):
    course, teacher = room.course, room.instructor.user
    # Only a course with no milestones can take the ready-made plan.
    spare = create_course(Setup("Spare", "UTC"), by=teacher)
    start = timezone.localdate() - timedelta(days=52)
    plan = start_plan(spare, start, start + timedelta(days=98), by=teacher)
    spare.milestones.update(course=course)
    milestones = [*course.milestones.filter(pk__in=[it.pk for it in plan[:3]])]
    visited = course.milestones.filter(title="Unreviewed")
    visited.update(asks_run=True, asks_diagnosis=True)
    milestones += visited
    for number in range(3, size.teams + 1):
        team = large_course.add_team(course, source, number, RUNS_OF_OTHER_TEAMS, chance)
        large_course.submit_all(team, milestones, teacher, chance, thorough=False)
