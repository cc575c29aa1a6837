import io
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from projects.semester.leaderboard import leaderboard
from projects.teams.actions import create_project
from tests.examples import as_csv, customers
from tests.reviewing import DIAGNOSIS, hand_in, plan, work_url
from tests.scenes import make_split, post, upload


def test_predictions_made_elsewhere_enter_a_shared_task_and_a_submission(classroom, jobs_run):
    data, teacher, ada = customers().drop_duplicates("tenure"), classroom.instructor, classroom.ada
    own = SimpleNamespace(owner=teacher, project=create_project("Churn", by=teacher.user))
    source = make_split(own, upload(own, as_csv(data)))
    teacher.pages.post(classroom.url(f"task/new/{source.pk}/"), {"name": "Who?", "looks": 1})
    split = classroom.red.splits.get()

    rows = pd.read_csv(io.BytesIO(ada.api.get(f"/api/v1/splits/{split.pk}/rows.csv").getvalue()))
    rows["predicted"] = np.where(rows["tenure"] < 25, "yes", "no")
    test = rows[rows["part"] == "test"]
    assert test["left"].isna().all()
    file = io.BytesIO(as_csv(rows))
    made = post(
        ada, f"splits/{split.pk}/predictions/", {"file": file, "name": "Rule"}, format="multipart"
    )
    look = post(ada, f"runs/{made['id']}/test-looks/")
    actual = data.set_index("tenure").loc[test["tenure"], "left"].to_numpy()
    assert look["error"]["value"] == pytest.approx((test["predicted"] != actual).mean(), abs=1e-5)
    assert leaderboard(classroom.course.tasks.get())[0].look.run_id == made["id"]

    submission = hand_in(ada, classroom.red, plan(classroom).baseline, run=made["id"], **DIAGNOSIS)
    assert (
        "trained elsewhere" in teacher.pages.get(work_url(classroom.red, submission.milestone)).text
    )
