"""The semester that a course can start from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stage:
    title: str
    # Its share of the semester: about a week each, in one of fourteen.
    length: int
    brief: str
    checks: tuple[str, ...]
    rubric: dict[str, int]
    asks_approach: bool = False
    asks_run: bool = True
    asks_diagnosis: bool = True


STAGES = (
    Stage(
        "Problem and goal",
        2,
        "Say who needs these predictions and what a mistake costs them. Upload a first table, "
        "choose the one metric that will decide between models, and find out how well people or "
        "an existing system do. Then argue which approach fits.",
        ("goal", "reference"),
        {
            "The problem and its users are clear": 3,
            "The metric and the reference level suit the problem": 4,
            "The approach follows from its conditions": 3,
        },
        asks_approach=True,
        asks_run=False,
        asks_diagnosis=False,
    ),
    Stage(
        "Data and split",
        2,
        "Say where the data comes from and how it was labelled. Split it so that dev and test "
        "look like what the model will meet in use, and deal with what the data checks find.",
        ("split", "no-leak"),
        {
            "The data's origin and its weaknesses are described": 3,
            "Dev and test stand for real use": 4,
            "Each finding is fixed or explained": 3,
        },
        asks_run=False,
        asks_diagnosis=False,
    ),
    Stage(
        "Baseline",
        1,
        "Train a simple model, quickly. Say how it compares with guessing and with your "
        "reference level, and how sure you can be of that.",
        ("no-leak", "beats-guessing"),
        {"A simple model works from end to end": 5, "Its score is read with its interval": 5},
        asks_diagnosis=False,
    ),
    Stage(
        "Diagnosis",
        2,
        "Read the error ladder and the learning curve of one run. Say what holds the model "
        "back, which figures show it, and what you will try because of that.",
        ("reference", "curve", "no-leak"),
        {
            "The diagnosis follows from the gaps": 5,
            "Doubts are stated": 2,
            "The next step treats that gap": 3,
        },
    ),
    Stage(
        "Error analysis",
        2,
        "Look at a random sample of a run's mistakes and count them by kind. Say which kind is "
        "most worth fixing, and how much that could gain at best.",
        ("tallied",),
        {
            "Enough errors were looked at": 3,
            "The categories point to causes": 3,
            "The next step weighs each ceiling against its cost": 4,
        },
    ),
    Stage(
        "Improvement",
        3,
        "Treat what you diagnosed, one change at a time. Submit your best run, and say what "
        "you expected of each change and what happened, failures included.",
        ("hypothesis", "beats-baselines", "no-leak", "limits"),
        {
            "The changes follow from the diagnosis and the tally": 4,
            "Each was checked on dev": 3,
            "What failed is reported": 3,
        },
    ),
    Stage(
        "Final test and deployment",
        2,
        "Choose your final model, spend your look at the test set, and deploy it. Compare test "
        "with dev, and say where the model should not be trusted.",
        ("one-look", "limits", "deployed"),
        {
            "The test score is reported honestly": 4,
            "The model answers requests": 2,
            "Its weaknesses are stated": 4,
        },
        asks_diagnosis=False,
    ),
)
