from celery import shared_task

from projects.jobs import nudges, supervision


@shared_task(name=nudges.TASK)
def work_through_queue() -> None:
    """The only task. It names no job, so a message may be lost, late or delivered twice."""
    supervision.work_through_queue()
