import msgspec

from diagnostics.errors import Refused
from diagnostics.experiment import study_split
from diagnostics.hiding import hide_test_labels
from diagnostics.profiles import profile_table
from diagnostics.progress import between
from projects.files import store
from projects.jobs.work import Work
from projects.semester.handouts import hand_out_open_task
from projects.semester.models import SharedTask


def publish(task_id: int, work: Work) -> None:
    task = SharedTask.objects.select_related("source__dataset", "course").get(pk=task_id)
    if (source := task.source) is None:
        raise Refused("The split that was to be shared has been deleted.")
    work.progress(0, "Taking the test labels out")
    hidden = hide_test_labels(source.dataset.load(), task.goal, source.load(), task.withheld)
    # Studied again, on what the teams will have, so that nothing of theirs has seen a test label.
    studied = study_split(
        hidden.table, source.target, hidden.split, progress=between(work.progress, 0.1, 1)
    )
    made = {
        "table_file": store.keep(hidden.table.save, ".parquet"),
        "answers_file": store.keep(hidden.answers.save, ".parquet"),
        "parts_file": store.keep(hidden.split.save, ".split"),
        "baselines_file": store.keep(studied.baselines.save, ".baselines"),
        "dataset_fields": {
            "rows": len(hidden.table.frame),
            "stored_columns": msgspec.to_builtins(hidden.table.columns),
            "stored_profiles": msgspec.to_builtins(profile_table(hidden.table)),
            "notes": ["Your course shares this data with every team, without its test labels."],
        },
        "split_fields": {
            "stored_target": source.stored_target,
            "stored_plan": source.stored_plan,
            "stored_sizes": hidden.split.sizes,
            "stored_findings": msgspec.to_builtins(studied.findings),
        },
    }
    with work.committing():
        task.course.lock()
        # It lets go of its job, so that the project that it came from can be deleted.
        if SharedTask.objects.filter(pk=task.pk).update(**made, job=None):
            hand_out_open_task(task.course, task.course.projects.all())
