"""What to try on a model whose family and settings are not known."""

from diagnostics.report import Advice, Fault

SEND_MORE = Advice(
    "Send predictions for the training rows too (a random sample will do), and for all of "
    "train-dev if there is one. Make them in evaluation mode, without augmentation."
)
TREATMENTS: dict[Fault, tuple[Advice, ...]] = {
    "bias": (
        Advice("Make the model larger: more layers, units or trees, or deeper trees.", gap="bias"),
        Advice(
            "Train for longer, try another learning rate, or regularise less (weight decay, "
            "dropout, early stopping). Change one thing at a time.",
            gap="bias",
        ),
    ),
    "variance": (
        Advice(
            "Regularise more: weight decay, dropout or augmentation for a network, shallower "
            "trees or larger leaves for trees. Change one thing at a time.",
            gap="variance",
        ),
    ),
}
