"""Synthesis through `diagnose`: what the report says, and what is refused."""

import numpy as np
import pandas as pd
import pytest

from diagnostics import diagnose
from diagnostics.errors import Refused
from diagnostics.report import Report
from diagnostics.synthesis.asking import PoolWarning
from diagnostics.synthesis.reading import read_pool
from tests.diagnostics.planting import noisy
from tests.photos import stones, walls, zipped


@pytest.fixture
def saved(tmp_path):
    def save(files, name="photos.zip"):
        (tmp_path / name).write_bytes(files if isinstance(files, bytes) else zipped(files))
        return tmp_path / name

    return save


@pytest.mark.parametrize("seed", range(3))
def test_blurred_dev_photos_are_a_mismatch_that_blurred_copies_narrow(saved, seed):
    photos = saved(stones(seed=seed))
    plain = diagnose(photos, model="linear", seed=seed)
    assert plain.verdict == "mismatch" and plain.synthesis is None
    assert "synthesis" in [advice.step for advice in plain.advice]

    treated = diagnose(photos, model="linear", seed=seed, synthesis={"blur": 0.05})
    effect = treated.synthesis
    assert (effect.outcome, effect.gap) == ("worked", "mismatch")
    assert effect.narrowed.above_zero
    assert (effect.gap_without, effect.gap_with) == (plain.gaps.mismatch, treated.gaps.mismatch)
    assert effect.narrowed.value == pytest.approx(effect.gap_without.value - effect.gap_with.value)
    assert treated.errors.train.n == plain.errors.train.n
    assert Report.from_dict(treated.as_dict()) == treated


def test_copies_that_are_unlike_dev_are_not_said_to_help(saved):
    effect = diagnose(saved(stones()), model="linear", synthesis={"flip": True}).synthesis
    assert effect.outcome == "cannot tell" and "some of it remains" in effect.sentence


@pytest.mark.parametrize(("count", "memorised"), [(8, True), (400, False)])
def test_a_small_pool_is_found_memorised_and_a_large_one_is_not(saved, count, memorised):
    photos, pool = saved(stones(blur=0)), saved(walls(count), "walls.zip")
    report = diagnose(photos, model="linear", synthesis={"blend": 0.85}, backgrounds=pool)
    check = report.synthesis.pool
    assert (check.used, check.kept_out) == (count * 3 / 4, count / 4)
    assert ("memorised-pool" in [it.code for it in report.findings]) == memorised


def test_text_is_synthesised_repeatably():
    random = np.random.default_rng(0)
    words = [f"word{letter}{other}" for letter in "abcdefgh" for other in "abcdefgh"]
    texts = [" ".join(random.choice(words[n % 2 * 12 :][:52], 9)) for n in range(300)]
    frame = pd.DataFrame({"text": texts, "label": ["spam", "ham"] * 150})
    frame.loc[3, "text"] = None
    asked = {"typos": 0.2, "dropped_words": 0.2}
    first, again = (
        diagnose(frame, model="linear", metric="log_loss", synthesis=asked) for _ in range(2)
    )
    assert first == again
    assert first.synthesis.gap == "variance" and first.synthesis.dev_gain.value != 0


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({}, "at least one"),
        ("noise", "must be a dict"),
        ({"nose": 1}, "no setting “nose”"),
        ({"noise": float("nan")}, "from 0 to 5"),
        ({"noise": "0.1"}, "from 0 to 5"),
        ({"noise": 0.1, "copies": 1.5}, "whole number"),
        ({"flip": 1}, "true or false"),
        ({"blur": 0.1}, "blur alters image columns"),
    ],
)
def test_bad_settings_are_refused_by_name(asked, said):
    with pytest.raises(Refused, match=said) as refusal:
        diagnose(noisy(60), "y", "linear", synthesis=asked)
    assert refusal.value.field == "synthesis"


def test_a_pool_that_holds_a_dev_photo_is_refused(saved):
    photos = stones(20, 10)
    pool = saved(walls(5) | {"oops.png": photos["dev/rough/21.png"], "a.txt": b"x"}, "walls.zip")
    with pytest.raises(Refused, match="holds 1 of the backgrounds"), pytest.warns(PoolWarning):
        diagnose(saved(photos), model="linear", synthesis={"paste": 0.3}, backgrounds=pool)


def test_a_pool_leaves_out_repeats_and_broken_files_and_says_so(saved):
    files = walls(4)
    files |= {"more/again.png": files["0.png"], "cut.jpg": b"\xff\xd8", "__MACOSX/._0.png": b""}
    pool, notes = read_pool(saved(files))
    assert len(pool) == 4
    assert "“cut.jpg”" in notes[0] and "1 image that the zip holds already" in notes[1]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "not a zip"),
        (b"a,b\n1,2\n", "not a zip"),
        (zipped(walls(5))[:-200], "damaged"),
        (zipped({"a.csv": b"a,b"}), "no images"),
        (zipped(walls(3)), "at least 4"),
        (zipped({f"{n}.png": b"" for n in range(2001)}), "limit is 2,000"),
    ],
    ids=range(6),
)
def test_what_is_no_pool_is_refused(saved, content, said):
    with pytest.raises(Refused, match=said):
        read_pool(saved(content))
