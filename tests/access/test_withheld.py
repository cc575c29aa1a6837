"""What a course keeps from a team for now, looked for on every route."""

from projects.runs.models import Run
from tests.access.scene import furnish_red
from tests.access.walking import read_everything
from tests.reviewing import review


def conclusions(report):
    summary, verdict = report.summary, report.verdict
    return {
        *(summary.headline, summary.about_theirs, summary.sentence, report.curve.reading),
        *(f"verdict-{verdict}", f'"verdict":"{verdict}"', f",{verdict},"),
        *(advice.text for advice in report.advice),
        *(stage.detail for stage in report.stages),
    }


def test_no_route_shows_a_team_a_hidden_verdict_or_a_draft_grade(classroom, jobs_run):
    ids, course, teacher = furnish_red(classroom), classroom.course, classroom.instructor
    course.hide_verdicts = True
    course.save()
    milestone, ada = course.milestones.get(pk=ids["milestone"]), classroom.student("ada").pk
    milestone.criteria.create(title="Care", points=1_000)
    draft = {"message": "Not sent yet", f"adjust_{ada}": -1, f"reason_{ada}": "Missed a week"}
    review(teacher, classroom.red, milestone, scores=[837.75], **draft)
    secrets = {"837.75", "Not sent yet", "Missed a week"}
    secrets |= conclusions(Run.objects.get(pk=ids["run"]).evaluation.report)

    def found_by(person, wanted):
        texts = read_everything(person, ids)
        return ((place, it) for place, text in texts for it in wanted if it in text)

    assert list(found_by(classroom.ada, secrets | {"836.75"})) == []
    assert {it for _, it in found_by(teacher, secrets)} == secrets
