import pytest

from diagnostics.errors import Refused
from diagnostics.pipelines import ceiling_analysis


def test_the_stage_that_gains_most_is_the_one_to_work_on():
    ceilings = ceiling_analysis(85, list(zip("abcdef", [85.1, 91, 95, 96, 97, 100], strict=True)))
    assert [stage.gain for stage in ceilings.stages] == [0.1, 5.9, 4, 1, 1, 3]
    assert ceilings.best.name == "b"


def test_errors_gain_by_falling_and_a_loss_is_questioned():
    ceilings = ceiling_analysis(10, [("a", 11), ("b", 4)], higher_is_better=False)
    assert ceilings.best.gain == 7
    assert "worse at “a”" in ceilings.sentence


@pytest.mark.parametrize("stages", [[], [("a", float("nan"))]])
def test_missing_scores_are_refused(stages):
    with pytest.raises(Refused):
        ceiling_analysis(85, stages)


def test_scores_whose_difference_overflows_are_refused():
    with pytest.raises(Refused, match="too far apart"):
        ceiling_analysis(-1e308, [("find", 1e308)])
