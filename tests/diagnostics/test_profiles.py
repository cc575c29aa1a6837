import msgspec
import pandas as pd

from diagnostics.profiles import Bin, Count, Profile, class_balance, profile_table
from diagnostics.reading import read_frame
from diagnostics.table import Table

FRAME = pd.DataFrame(
    {
        "age": range(120),
        "rooms": [1, 2, 2, None] * 30,
        "letter": list("aaabbcdefghi") * 10,
        "day": pd.date_range("2024-01-01", periods=120),
        "review": [f"we liked number {n}" for n in range(120)],
        "empty": None,
    }
)
TABLE = read_frame(FRAME).table
PROFILES = {profile.name: profile for profile in profile_table(TABLE)}


def test_evenly_spread_whole_numbers_give_level_bins():
    spread = PROFILES["age"].spread
    assert (spread.low, spread.median, spread.high) == (0, 59.5, 119)
    assert [each.rows for each in spread.bins] == [6] * 20


def test_a_few_values_get_a_bin_each():
    assert PROFILES["rooms"].spread.bins == (Bin(1, 1, 30), Bin(2, 2, 60))
    assert PROFILES["rooms"].missing == 30


def test_a_category_shows_its_commonest_values_and_counts_the_rest():
    assert (PROFILES["letter"].top[0], PROFILES["letter"].other_rows) == (Count("a", 30, 0.25), 10)


def test_dates_have_a_period_and_texts_a_length():
    assert PROFILES["day"].period == ("2024-01-01", "2024-04-29")
    assert PROFILES["review"].spread.median == 4


def test_rows_that_were_withheld_leave_no_trace():
    shown = Table(TABLE.frame.iloc[:4], TABLE.columns)
    assert class_balance(shown, "letter") == (Count("a", 3, 0.75), Count("b", 1, 0.25))
    age = profile_table(shown)[0]
    assert (age.distinct, age.spread.mean, age.spread.high) == (4, 1.5, 3)


def test_profiles_can_be_stored():
    profiles = tuple(PROFILES.values())
    assert msgspec.json.decode(msgspec.json.encode(profiles), type=tuple[Profile, ...]) == profiles
