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
