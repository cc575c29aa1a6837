from collections.abc import Sequence

from django import forms
from django.http import QueryDict

from projects.courses.models import Enrolment
from projects.reviews.forms import writing
from projects.reviews.models import Adjustment, Criterion, Grade, Marks
from projects.reviews.templatetags.reviews import points


class ReviewForm(forms.Form):
    """The rubric, each student's adjustment and the message. `draft_grade` checks the ranges."""

    edition = forms.IntegerField()
    message = writing("Message to the team", 3, required=False)

    def __init__(
        self,
        data: QueryDict | None,
        grade: Grade,
        criteria: Sequence[Criterion],
        students: Sequence[Enrolment],
    ) -> None:
        super().__init__(data, initial={"message": grade.message})
        self.criteria, self.students, draft = criteria, students, grade.draft
        for line in criteria:
            score = points(draft.scores.get(line.pk))
            self.fields[f"score_{line.pk}"] = forms.FloatField(required=False, initial=score)
        for student in students:
            given = draft.adjustments.get(student.pk)
            self.fields[f"adjust_{student.pk}"] = forms.FloatField(
                required=False, initial=points(given.points if given else None)
            )
            self.fields[f"reason_{student.pk}"] = forms.CharField(
                required=False, max_length=300, initial=given.reason if given else ""
            )

    def scores(self) -> list[tuple[Criterion, forms.BoundField]]:
        return [(line, self[f"score_{line.pk}"]) for line in self.criteria]

    def adjustments(self) -> list[tuple[Enrolment, forms.BoundField, forms.BoundField]]:
        return [(it, self[f"adjust_{it.pk}"], self[f"reason_{it.pk}"]) for it in self.students]

    def marks(self) -> Marks:
        sent = self.cleaned_data
        scores = {line.pk: sent[f"score_{line.pk}"] for line in self.criteria}
        return Marks(
            {pk: round(score, 2) for pk, score in scores.items() if score is not None},
            {
                it.pk: Adjustment(round(by, 2), sent[f"reason_{it.pk}"])
                for it in self.students
                if (by := sent[f"adjust_{it.pk}"])
            },
        )
