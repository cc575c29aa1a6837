import numpy as np
import pytest

from diagnostics.analyses.plans import SweepPlan, check_plan
from diagnostics.analyses.results import step_by_step, tell_largest
from diagnostics.carrying import require_unseen
from diagnostics.errors import Refused
from diagnostics.knobs import MODELS, knobs_for
from diagnostics.metrics.draws import Draws
from diagnostics.metrics.measuring import Measured
from diagnostics.recipe import Recipe
from diagnostics.split import PARTS, Split, SplitPlan


def test_the_fourth_removal_mattered_most():
    scores = [99.9, 99, 98.9, 98.9, 95, 94.5, 94]
    errors = [Measured.of(Draws.exactly(1 - score / 100), None) for score in scores]
    steps = step_by_step("abcdef", errors)
    assert [100 * step.loss.value for step in steps] == pytest.approx([0.9, 0.1, 0, 3.9, 0.5, 0.5])
    assert tell_largest("accuracy", steps, "removing") == (
        "“d” matters most: removing it raises dev error by 3.9 points."
    )


@pytest.mark.parametrize("model", MODELS)
def test_every_knob_can_be_swept_without_naming_values(model):
    for task in MODELS[model].tasks:
        for knob in knobs_for(model, task):
            values = check_plan(SweepPlan(knob.name), Recipe(model), task, ()).values
            assert knob.default in values
            assert len(values) > 1


def test_a_new_dev_row_from_a_group_that_was_trained_on_is_not_unseen():
    def split(parts, units):
        codes = np.array([PARTS.index(part) for part in parts], np.int8)
        return Split(SplitPlan(), np.arange(len(parts)), codes, np.array(units))

    trained_on = split(["train", "train", "dev"], [0, 1, 2])
    require_unseen(trained_on, split(["train", "train", "train", "dev"], [0, 1, 2, 3]))
    with pytest.raises(Refused, match="same group, of 1 of the 1 new dev rows"):
        require_unseen(trained_on, split(["train", "train", "train", "dev"], [0, 1, 2, 1]))
