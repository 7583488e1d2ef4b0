import pytest

from bearing_jax.physics.bearings import BearingTable, read_bearings
from bearing_jax.physics.designations import Kind, read_designation


@pytest.mark.parametrize(
    ("name", "kind", "bore_mm", "series", "rows"),
    [
        ("6309", Kind.DEEP_GROOVE, 45, 3, 1),
        ("SKF 6312-2RS1/C3", Kind.DEEP_GROOVE, 60, 3, 1),
        ("6002zz", Kind.DEEP_GROOVE, 15, 0, 1),
        ("61804", Kind.DEEP_GROOVE, 20, 8, 1),
        ("62/22", Kind.DEEP_GROOVE, 22, 2, 1),
        ("608-2Z", Kind.DEEP_GROOVE, 8, 0, 1),
        ("UCP 205", Kind.DEEP_GROOVE, 25, 2, 1),
        ("7310 BECBM", Kind.ANGULAR_CONTACT, 50, 3, 1),
        ("3206 A", Kind.ANGULAR_CONTACT, 30, 2, 2),
        ("2210", Kind.SELF_ALIGNING, 50, 2, 2),
        ("NU 216", Kind.CYLINDRICAL, 80, 2, 1),
        ("nj2308 ECP", Kind.CYLINDRICAL, 40, 3, 1),
        ("NU1012", Kind.CYLINDRICAL, 60, 0, 1),
        ("22220 EK", Kind.SPHERICAL, 100, 2, 2),
        ("230/500 CA", Kind.SPHERICAL, 500, 0, 2),
        ("30205", Kind.TAPERED, 25, 2, 1),
    ],
)
def test_a_designation_gives_its_size_and_no_geometry(name, kind, bore_mm, series, rows):
    (bearing,) = read_bearings(name, BearingTable())
    assert bearing.designation == (kind, bore_mm, series, rows)
    assert bearing.orders is None


@pytest.mark.parametrize("name", ["HK 2210", "NA6904", "62050", "ER-16K", "ZA-2115", "51105", "63"])
def test_other_names_are_not_taken_for_one(name):
    assert read_designation(name) is None
