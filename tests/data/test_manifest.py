import csv
import io
import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearing_jax.data.entry import Hints
from bearing_jax.data.sources import find_entries
from bearing_jax.errors import InputError
from bearing_jax.physics.bearings import BEARINGS, Bearing
from bearing_jax.physics.kinematics import FaultOrders

SPELLINGS = {
    "normal": ["normal", "Healthy", " OK ", "no fault", "Baseline"],
    "inner": ["inner", "IR", "Inner Race", "inner-race fault", "InnerRing"],
    "outer": ["OUTER", "OR", "outer race", "Outer_Raceway_Defect"],
    "ball": ["Ball", "roller", "Rolling element", "ball fault"],
    "cage_wear": ["Cage wear", "cage_wear"],
    None: ["", "n/a"],
}


@pytest.fixture
def entries(tmp_path):
    def entries(text, name="list.csv", **hints):
        (tmp_path / name).write_text(text)
        return find_entries(tmp_path / name, Hints(**hints))

    return entries


def test_a_row_gives_hints_and_keeps_every_cell(entries, tmp_path):
    (entry,) = entries(
        "Path,Label,Sample Rate,RPM,Channel,Bearing,Specimen,Time,Load (hp)\n"
        "a.mat,IR,12000,1797,1.0,6205.0,K1,2025-03-01,2\n"
    )
    assert entry.path == tmp_path / "a.mat"
    assert entry.hints == Hints(12000, 1797, "1", (Bearing("6205", BEARINGS["6205"]),))
    assert (entry.label, entry.specimen) == ("inner", "K1")
    assert (entry.columns["time"], entry.columns["load_hp"]) == ("2025-03-01", "2")


def test_flags_fill_only_blanks(entries):
    first, second = entries("path,sample_rate\na.mat,48000\nb.mat,\n", sample_rate=12000, rpm=900)
    assert (first.hints, second.hints) == (Hints(48000, 900), Hints(12000, 900))


@pytest.mark.parametrize(
    "text",
    [
        'path,sample_rate,rpm\na.mat,"25,600","1,797"',
        "path;sample_rate;rpm\na.mat;25.600;1.797",
        "path;sample_rate;rpm\na.mat;25 600,0;1 797",
        "path;Sample rate (kHz);Speed [Hz]\na.mat;25,6;29,95",
        "File name,fs,Speed (rpm)\na.mat,25.6 kHz,1797 rpm",
        "File,list.xlsx\nExported,2025\n\npath,sample_rate,rpm\n# pump\na.mat,2.56e4,1797",
        "```\npath,sample_rate,rpm\n---,---,---\na.mat,25600,1797\nTotal,25600,1797\n```",
        "sep=;\npath;sample_rate;rpm;\na.mat;25600;1797;\n;;;",
    ],
)
def test_numbers_as_people_write_them(entries, text):
    (entry,) = entries(text)
    assert (entry.hints.sample_rate, entry.hints.rpm) == (25600, pytest.approx(1797))


def test_four_orders_with_decimal_commas(entries):
    (entry,) = entries("path;BPFO;BPFI;BSF;FTF\na.mat;3,05;4,95;1,99;0,381")
    assert entry.hints.orders == FaultOrders(3.05, 4.95, 1.99, 0.381)


def test_an_unknown_bearing_is_noted_and_the_row_kept(entries):
    (entry,) = entries("path,bearing\na.mat,ER-16K")
    assert entry.hints.orders is None
    assert "'ER-16K' is neither a standard designation" in entry.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,label\na.mat,inner", "no `path` column"),
        ("path,label\n", "lists no recordings"),
        ("path,rpm,RPM\na.mat,1,2", "two columns called rpm"),
        ('path,note\na.mat,"big pump\nb.mat,fan\n', "row 2: has a quote"),
    ],
)
def test_mistakes_are_named(entries, text, message):
    with pytest.raises(InputError, match=f"manifest.csv: .*{message}"):
        entries(text, "manifest.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,label\n,outer", "has no path"),
        ("path,label\n\0\0\0\0,inner", "has no path"),
        ("path,rpm\na.mat,1797,5", "has 3 cells"),
        ("path,rpm\na.mat,fast", "'fast' is not a speed"),
        ("path,rpm\na.mat,-900", "zero or a positive number"),
        ("path;rpm\na.mat;29,950", "could be 29.95 or 29950"),
        ("path,motor_rpm,fan_rpm\na.mat,1480,740", "each of motor_rpm and fan_rpm"),
        ("path,bpfo,bpfi\na.mat,3.5,5.5", "four positive numbers"),
        ("path;channel\na.mat;1,0", "may be one or two"),
    ],
)
def test_an_impossible_row_is_kept_with_its_problem_and_spoils_no_other(entries, text, message):
    bad, good = entries(f"{text}\nb.mat", "manifest.csv")
    assert re.search(f"manifest.csv: row 2: .*{message}", bad.problem)
    assert (good.path.name, good.problem) == ("b.mat", None)


@pytest.mark.parametrize(
    "typed", [r"Run 1\a.mat", r".\run 1\A.MAT", r"C:\Users\kim\data\Run 1\a.mat", "Run 1/a.mat"]
)
def test_windows_paths(entries, tmp_path, typed):
    (tmp_path / "Run 1").mkdir()
    (tmp_path / "Run 1/a.mat").touch()
    assert entries(f"path\n{typed}")[0].path == tmp_path / "Run 1/a.mat"


@pytest.mark.parametrize(
    "text",
    [
        "File,run1.dat\ntime,accel\n" + "0.1,0.2\n" * 200,
        "Path,pump 3\n" + "0.2\n" * 200,
        "file,accel\n" + "run1.dat,0.2\n" * 200,
    ],
    ids=["file above", "path above", "file in every row"],
)
def test_a_recording_that_mentions_a_file_is_no_manifest(entries, tmp_path, text):
    assert [entry.path for entry in entries(text)] == [tmp_path / "list.csv"]


def test_a_workbook(tmp_path):
    table = pd.DataFrame({"Path": ["a.mat"], "Label": ["Roller"], "Sample rate": [12000]})
    table.to_excel(tmp_path / "runs.xlsx", index=False, startrow=2)
    (entry,) = find_entries(tmp_path / "runs.xlsx", Hints())
    assert (entry.path.name, entry.label, entry.hints.sample_rate) == ("a.mat", "ball", 12000)


ROWS = st.tuples(
    st.sampled_from(["a.mat", "run 2.csv", "Käfig, alt.wav", "sub/ß;1.npy"]),
    st.sampled_from([(label, each) for label, names in SPELLINGS.items() for each in names]),
    st.sampled_from([12000, 48828.125, 51200]),
    st.sampled_from([600, 1797, 1772.5]),
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    rows=st.lists(ROWS, min_size=1, max_size=5),
    marks=st.sampled_from([",.", ",,", ";.", ";,", "\t.", "\t,"]),
    order=st.permutations(range(4)),
    spell=st.sampled_from([str, str.upper, lambda name: f" {name.replace('_', ' ').title()} "]),
    title=st.sampled_from([[], [["Recordings, March"], []]]),
    blank=st.sampled_from([[], [[]], [[""] * 4]]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_manifest_reads_back(
    tmp_path_factory, rows, marks, order, spell, title, blank, quoting, encoding
):
    separator, decimal = marks
    table = [[spell(name) for name in ("path", "label", "sample_rate", "rpm")]] + [
        [path, spelling, *(str(number).replace(".", decimal) for number in numbers)]
        for path, (_, spelling), *numbers in rows
    ]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerows(title + [line for row in table for line in [[row[i] for i in order], *blank]])
    folder = tmp_path_factory.getbasetemp()
    (folder / "list.csv").write_bytes(text.getvalue().encode(encoding))
    found = find_entries(folder / "list.csv", Hints())
    assert [(e.path, e.label, e.hints.sample_rate, e.hints.rpm) for e in found] == [
        (folder / path, label, rate, rpm) for path, (label, _), rate, rpm in rows
    ]


def test_a_row_with_a_path_is_a_recording(entries, tmp_path):
    found = entries(
        "machine,path\n# 1 pump,a.wav\nTotal,b.wav\n#2,c.wav\n"
        "# checked by the night shift, twice\nmachine,path\nFan,d.wav\nTotal,4\n"
    )
    assert [(each.machine, each.path.name) for each in found] == [
        ("# 1 pump", "a.wav"),
        ("Total", "b.wav"),
        ("#2", "c.wav"),
        ("Fan", "d.wav"),
    ]
    (tmp_path / "# 1.wav").touch()
    (found,) = entries("path,label\n# 1.wav,inner\n# old.wav,inner\n")
    assert found.path.name == "# 1.wav"


def test_every_sheet_that_lists_files_is_read(tmp_path):
    with pd.ExcelWriter(tmp_path / "route.xlsx") as book:
        for sheet, path in {"North": "a.wav", "Help": "the file's name", "South": "b.wav"}.items():
            pd.DataFrame({"path": [path]}).to_excel(book, sheet_name=sheet, index=False)
    found = find_entries(tmp_path / "route.xlsx", Hints())
    assert [(each.columns["sheet"], each.path.name) for each in found] == [
        ("North", "a.wav"),
        ("South", "b.wav"),
    ]


def test_a_column_is_not_taken_for_what_it_does_not_say(entries):
    (entry,) = entries("path;tach_fs;speed;hours;load\na.mat;1000;25;1,000;1 250,75")
    assert (entry.hints.sample_rate, entry.hints.rpm) == (None, None)
    assert "`speed` has no unit" in entry.notes[0]
    assert (entry.columns["hours"], entry.columns["load"]) == ("1.000", "1250.75")
