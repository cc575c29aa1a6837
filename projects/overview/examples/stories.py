"""What each example project does. No result is written here: the jobs compute them."""

from dataclasses import dataclass

from diagnostics.recipe import Recipe
from diagnostics.split import SplitPlan
from projects.reviews.submitting import Work

DIGITS = (
    "The data is handwritten digits as 8 × 8 pixel counts (Alpaydin and Kaynak, UCI Machine "
    "Learning Repository, as shipped with scikit-learn). The reference level of 1% is an example "
    "figure, not a measurement."
)
TUMOURS = (
    "The data is Breast Cancer Wisconsin (Wolberg, Street and Mangasarian, UCI Machine Learning "
    "Repository, as shipped with scikit-learn)."
)
# No mail can be delivered under this name.
DOMAIN = "example.invalid"
ASSISTANT = f"assistant@{DOMAIN}"

_AT_RANDOM = SplitPlan()


@dataclass(frozen=True)
class Story:
    name: str
    about: str
    # A key of `tables.TABLES`.
    file: str
    target: str
    # Each with its hypothesis.
    runs: tuple[tuple[Recipe, str], ...]
    reference: float | None = 0.01
    plan: SplitPlan = _AT_RANDOM
    # What the team writes about its first run, and whether it tallies that run's errors.
    hands_in: Work | None = None
    tallies: bool = False
    # The example assistant's approval, if it has been reviewed.
    praise: str = ""


WALK_THROUGH = Story(
    "Example: handwritten digits",
    f"Start here: an example project, computed by the same code as yours. {DIGITS}",
    "digits.csv",
    "digit",
    (
        (
            Recipe("tree", {"max_depth": 3}, curve=True),
            "Example: three questions cannot tell ten digits apart, so expect bias.",
        ),
        (
            Recipe("tree", curve=True),
            "Example: with no limit on depth the tree can memorise its rows, so expect variance.",
        ),
        (
            Recipe("forest", curve=True),
            "Example: averaging a hundred such trees should win most of that variance back.",
        ),
    ),
)

# By the address of the team's one student.
TEAMS = {
    f"ada@{DOMAIN}": Story(
        "Example: odd or even",
        f"An example team. Planted: a linear model, too simple for this question. {DIGITS}",
        "parity.csv",
        "parity",
        ((Recipe("linear", curve=True), "Example: one straight cut may be enough."),),
        hands_in=Work(
            "*Example text.* Train error is far above the reference, and dev is close to train.",
            "*Example text.* Try a model that can bend, such as boosting.",
            diagnosis="bias",
            aim="bias",
        ),
        praise="Example review: the diagnosis follows from the gaps.",
    ),
    f"ben@{DOMAIN}": Story(
        "Example: one deep tree",
        "An example team. Planted: a tree with no limit on its depth, and a wrong diagnosis for "
        f"you to review. {DIGITS}",
        "digits.csv",
        "digit",
        ((Recipe("tree", curve=True), "Example: a deep tree can learn any shape."),),
        hands_in=Work(
            "*Example text, wrong on purpose.* Dev error is high, so the model must be too weak.",
            "*Example text.* Look for a model with more capacity.",
            diagnosis="bias",
            aim="bias",
        ),
        tallies=True,
    ),
    f"cy@{DOMAIN}": Story(
        "Example: a second scanner",
        "An example team. Planted: some of the images were moved one pixel to the right and "
        f"called a new scanner's, and dev and test hold only those. {DIGITS}",
        "scanners.csv",
        "digit",
        ((Recipe("linear", curve=True), "Example: a digit is a digit, whatever scanned it."),),
        plan=SplitPlan(source=("scanner", "new")),
        hands_in=Work(
            "*Example text.* It does well on train-dev and badly on dev, which is the new scanner.",
            "*Example text.* Add shifted copies of the old scanner's images to train.",
            diagnosis="mismatch",
            aim="mismatch",
        ),
    ),
    f"dee@{DOMAIN}": Story(
        "Example: too good to be true",
        "An example team. Planted: the column “follow-up” was made up from the label, as if it "
        f"had been filled in after the diagnosis. {TUMOURS}",
        "tumours.csv",
        "diagnosis",
        ((Recipe("linear", curve=True), "Example: use every column that we have."),),
        reference=None,
    ),
}
