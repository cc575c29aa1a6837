"""Which way of learning suits a problem, and the conditions under which each pays."""

from dataclasses import dataclass

CHOICES = {
    "scratch": "One model, trained from scratch on our own data",
    "transfer": "Transfer learning: start from a model trained on another task",
    "multi-task": "Multi-task learning: one model that learns several labels at once",
    "end-to-end": "End to end: one model from the raw input to the final answer",
    "pipeline": "A pipeline of stages, each built and checked separately",
}
CONDITIONS = {
    "transfer": {
        "same-input": "A trained model exists that takes our kind of input",
        "more-data": "It learnt from far more data than we have",
        "features-apply": "Its low-level features would be of use to us",
    },
    "multi-task": {
        "shared-features": "We have several tasks that draw on the same features",
        "similar-data": "Those tasks have about as much data each",
        "large-network": "We can train a network large enough for them all",
    },
    "end-to-end": {
        "many-pairs": "We have a great many pairs of raw input and final answer",
        "past-crossing": "At our size of data, one model does as well as separate stages",
    },
}


@dataclass(frozen=True)
class Approach:
    choice: str
    # The keys of the conditions that the team says hold.
    holds: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return CHOICES[self.choice]

    @property
    def conditions(self) -> dict[str, list[tuple[str, bool]]]:
        return {
            way: [(text, key in self.holds) for key, text in asked.items()]
            for way, asked in CONDITIONS.items()
        }

    @property
    def unmet(self) -> list[str]:
        """What the chosen way needs, and the team does not claim."""
        return [text for text, holds in self.conditions.get(self.choice, ()) if not holds]
