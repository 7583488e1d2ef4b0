import numpy as np
import pytest

from bearing_jax import InputError
from bearing_jax.data.times import positions, time_of

DAY = 86_400


def read(cells):
    return positions([(f"{index}.wav", cell) for index, cell in enumerate(cells.split("|"))])


@pytest.mark.parametrize(
    "cells",
    [
        "2025-01-31|2025-02-01|2025-02-03",
        "2025-01-31T01:00:00+01:00|2025-02-01T00:00:00Z|2025-02-02 19:00-05:00",
        "31/01/2025|01/02/2025|03/02/2025",
        "1/31/25 2:00 PM|2/1/25 2:00 PM|2/3/25 14:00",
        "31.01.25|1.2.2025|3. 2. 2025",
        "31-01-2025 08:00|01-02-2025 08:00|03-02-2025 08:00",
        "2025/01/31|2025/2/1|2025.02.03",
        "31 Jan 2025|February 1, 2025|Mon 3rd Feb 2025",
        "31-Jan-25|01-Feb-25|03-Feb-25",
        "20250131|20250201|20250203",
        "20250131_103000|20250201T103000|202502031030",
        "2025.01.31.10.32.39|2025-02-01_10-32-39|2025.02.03.10.32.39",
        "2025-01-31 09:00 CET|2025-02-01 09:00 CET|2025-02-03 09:00 CET",
        "31/01/2025|2025-02-01|3 Feb 2025",
    ],
)
def test_dates_as_people_write_them(cells):
    assert np.diff(read(cells)).tolist() == [DAY, 2 * DAY]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("9|10||100", [9, 10, None, 100]),
        ("0.5 h|1,5 h|1200 h", [0.5, 1.5, 1200]),
        ("week 9|Week 10", [9, 10]),
        ("1738281600|1.7383e9", [1738281600, 1738300000]),
        ("45747 h|45771 h", [45747, 45771]),
        ("0|45747", [0, 45747]),
        ("|", [None, None]),
    ],
)
def test_numbers(cells, expected):
    assert read(cells) == expected


def test_a_date_beside_a_time_of_day_is_joined_to_it():
    rows = [
        {"date": "31/01/2025", "time": "23:00"},
        {"date": "2025-02-01T00:00:00", "time": "01:00:00"},
        {"date": "2025-02-02", "time": ""},
    ]
    assert np.diff(read("|".join(map(time_of, rows)))).tolist() == [7200, DAY - 3600]


@pytest.mark.parametrize(
    ("late", "early"), [("0.958333", "0.041667"), ("2300", "0100"), ("230000", "010000")]
)
def test_a_time_of_day_that_is_a_number_does_not_take_its_date_s_place(late, early):
    rows = [{"date": "45747", "time": late}, {"date": "45748", "time": early}]
    assert np.diff(read("|".join(map(time_of, rows)))).tolist() == [7200]


def test_times_of_one_day_and_dates_that_read_the_same_both_ways():
    assert np.diff(read("9:30|10:00|1:00 pm")).tolist() == [1800, 10_800]
    assert np.diff(read("01/01/2025|02/02/2025")).tolist() == [32 * DAY]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("01/01/2025|01/02/2025", "1.wav: its time, '01/02/2025', may mean 2025-02-01 or 2025-01"),
        ("25-03-14|25-03-15", "may mean 2014-03-25 or 2025-03-14"),
        ("31/01/2025|02/28/2025", "1.wav.*other way round"),
        ("31/02/2025", "is not a date"),
        ("2025-01-31|after the repair", "1.wav.*is not a date"),
        ("30 Dec|2 Jan", "not a whole date"),
        ("2025-01-31|12", "1.wav.*not a whole date"),
        ("2025-01-31 10:00Z|2025-02-01 10:00", "no time zone"),
        ("45747.5|45748", "0.wav.*may be a spreadsheet's date, 2025-03-31, or a count"),
        ("2025-03-30|45747", "1.wav.*may be a spreadsheet's date"),
        ("900|1.200", "thousands"),
    ],
)
def test_a_time_that_is_in_doubt_is_named(cells, message):
    with pytest.raises(InputError, match=message):
        read(cells)
