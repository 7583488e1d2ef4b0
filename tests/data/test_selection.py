from pathlib import Path

import pytest

from bearing_jax.data.entry import Entry
from bearing_jax.data.selection import label_by, select
from bearing_jax.errors import InputError

ROWS = {"a": ("normal", "0", ""), "b": ("inner", "0", "0.0070"), "c": ("inner", "2", "0.014")}
ENTRIES = [
    Entry(Path(name), columns=dict(zip(("label", "load_hp", "size"), row, strict=True)))
    for name, row in ROWS.items()
]


@pytest.mark.parametrize(
    ("where", "names"),
    [("", "abc"), ("load_hp=0.0 size=.007,", "ab"), ("size=0.007", "b"), ("Label=IR", "bc")],
)
def test_select(where, names):
    assert "".join(entry.path.name for entry in select(ENTRIES, where)) == names


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("load=0", "no column 'load'.*load_hp"),
        ("load_hp=1", "'0', '2'"),
        ("load_hp", "Write it as"),
    ],
)
def test_a_bad_selection(where, message):
    with pytest.raises(InputError, match=message):
        select(ENTRIES, where)


def test_classes_are_composed_from_the_cells_that_are_not_blank():
    labels = [entry.label for entry in label_by(ENTRIES, ["label", "size"])]
    assert labels == ["normal", "inner_0.007", "inner_0.014"]


def test_an_unlabelled_row_gets_no_class_from_its_other_cells():
    entry = Entry(Path("a"), columns={"label": "", "size": "0.007"})
    assert label_by([entry], ["label", "size"])[0].label is None


def test_a_value_that_no_row_has_is_named():
    first, _ = select(ENTRIES, "label=inner,outter")
    assert "label 'outter'" in first.notes[0]


def test_names_are_not_compared_as_numbers():
    entries = [Entry(Path(name), columns={"specimen": name}) for name in ("1_1", "11", "1E1", "10")]
    assert [entry.path.name for entry in select(entries, "specimen=11,10")] == ["11", "10"]


def test_an_impossible_row_is_not_selected_away():
    impossible = Entry(Path("d"), columns={"load_hp": "inner"}, problem="has 5 cells")
    assert select([*ENTRIES, impossible], "load_hp=2")[1] is impossible
