"""When to borrow a pretrained network, and when there is data enough to retrain it."""

from diagnostics.curves import more_data_helps
from diagnostics.report import Advice, Curve

# Rules of thumb. With fewer rows than these, retraining deep layers mostly memorises them.
ROWS_TO_RETRAIN = 500
ROWS_OF_A_CLASS = 100

TRANSFER = {
    "image": Advice(
        "Use pretrained features. A network that has learnt from a million photos already sees "
        "the edges, textures and shapes that your rows are too few to teach.",
        step="pretrained",
    ),
    "text": Advice(
        "If the text is in English, try pretrained features. Counts of words know only the words "
        "in your rows; a pretrained network also knows which others mean the same.",
        step="pretrained",
    ),
}


def about_depth(curve: Curve | None, classes: int) -> list[Advice]:
    """For a run on pretrained features that has error left to win back."""
    if curve is None:
        text = "A learning curve will say whether you have data enough to retrain deeper layers."
        return [Advice(text, step="curve")]
    if curve.target is None:
        return []  # Too short or too noisy to read.
    rows = curve.points[-1].size
    if more_data_helps(curve) or rows < max(ROWS_TO_RETRAIN, ROWS_OF_A_CLASS * classes):
        return []
    return [
        Advice(
            f"Try retraining deeper layers. The curve has levelled off by {rows:,} rows, so the "
            "fixed features may be the limit, and you have data enough to adapt them.",
            step="fine-tune",
        )
    ]
