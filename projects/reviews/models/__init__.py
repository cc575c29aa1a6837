from projects.reviews.models.grades import Adjustment, Award, Grade, GradeChange, Marks
from projects.reviews.models.plan import Criterion, Extension, Milestone
from projects.reviews.models.work import (
    Aim,
    Comment,
    Decision,
    Diagnosis,
    PeerReview,
    SavedComment,
    State,
    Submission,
)

__all__ = [
    "Adjustment",
    "Aim",
    "Award",
    "Comment",
    "Criterion",
    "Decision",
    "Diagnosis",
    "Extension",
    "Grade",
    "GradeChange",
    "Marks",
    "Milestone",
    "PeerReview",
    "SavedComment",
    "State",
    "Submission",
]
