import numpy as np
import pytest

from bearing_jax import Recording
from bearing_jax.config import DataConfig, DomainConfig
from bearing_jax.data.domains import find_domains
from bearing_jax.data.entry import Hints
from bearing_jax.data.names import conditions_in, is_healthy, standard_label


@pytest.fixture(params=["manifest", "folders", "arrays"])
def domain(request, tmp_path_factory):
    def domain(labels):
        folder, labels = tmp_path_factory.mktemp("set"), labels.split(",")
        if request.param == "arrays":
            return [Recording(np.zeros(8), 1000, label) for label in labels]
        if request.param == "manifest":
            rows = (f"{at}.wav,{label}\n" for at, label in enumerate(labels))
            (folder / "manifest.csv").write_text("".join(["path,label\n", *rows]))
            return folder
        for label in labels:
            (folder / label).mkdir()
            (folder / label / "a.wav").touch()
        return folder

    return domain


def labels_of(source, target=None, config=None, classes=()):
    found = find_domains(config or DataConfig(), source, target, None, Hints(), classes)
    return [",".join(sorted(each.label for each in domain)) for domain in found]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("L,M,H", "h,l,m"),
        ("I,II,III", "i,ii,iii"),
        ("A,B,C", "a,b,c"),
        ("N,I,O,B", "ball,inner,normal,outer"),
        ("Healthy,I,O", "inner,normal,outer"),
        ("N,H", "h,n"),
        ("OK,NO", "no,normal"),
        ("good,not good,worn", "normal,not_good,worn"),
        ("N,IR,OR,Cage", "cage,inner,n,outer"),
        ("O-ring,brace,ball bearing", "ball_bearing,brace,o-ring"),
    ],
)
def test_a_short_label_is_standard_only_if_its_whole_set_is(domain, typed, meant):
    assert labels_of(domain(typed))[0] == meant


@pytest.mark.parametrize(
    ("source", "target", "meant"),
    [
        ("L,M,H", "H", ["h,l,m", "h"]),
        ("A,B,C", "B,N", ["a,b,c", "b,n"]),
        ("N,I,O", "healthy,inner race", ["inner,normal,outer", "inner,normal"]),
        ("normal,inner,cage", "N,I", ["cage,inner,normal", "inner,normal"]),
        ("N,I,O", "N,cage", ["inner,normal,outer", "cage,normal"]),
    ],
)
def test_the_target_follows_the_source_and_never_steers_it(domain, source, target, meant):
    assert labels_of(domain(source), domain(target)) == meant


def test_several_sources_are_one_set(domain):
    assert labels_of([domain("L,M"), domain("H")])[0] == "h,l,m"
    assert labels_of([domain("N,I"), domain("inner,O")])[0] == "inner,inner,normal,outer"


def test_a_saved_model_s_classes_stand_in_for_the_source(domain):
    assert labels_of([], domain("H,B"), classes=("b", "h", "m"))[1] == "b,h"
    assert labels_of([], domain("H,B"), classes=("ball", "normal"))[1] == "ball,normal"


@pytest.mark.parametrize(
    ("typed", "said"),
    [("N,I", "i means inner, n means normal"), ("L,H", "h is a class of your own and not normal")],
)
def test_the_run_is_told_once_how_they_were_read(domain, typed, said):
    source, target = find_domains(DataConfig(), domain(typed), domain(typed), None, Hints())
    (note,) = [note for each in source + target for note in each.notes]
    assert said in note


def test_selecting_and_composing_keep_the_whole_manifest_s_reading(tmp_path):
    def labels(rows, where, label_by="label"):
        (tmp_path / "manifest.csv").write_text("\n".join(["path,label,size", *rows.split()]))
        config = DataConfig(source=DomainConfig(where=where), label_by=label_by)
        return labels_of(tmp_path, config=config)[0]

    assert labels("a.wav,H b.wav,B c.wav,L d.wav,good", "label=H,B") == "b,h"
    assert labels("a.wav,N b.wav,B,7 c.wav,I,7", "label=normal,B", "label,size") == "ball_7,normal"


def test_a_recording_s_label_and_a_file_s_are_one_class(tmp_path):
    (tmp_path / "manifest.csv").write_text("path,label\na.wav,healthy\nb.wav,Cage wear\nc.wav,1.0")
    arrays = [Recording(np.zeros(8), 1000, label) for label in ("healthy", "Cage Wear", 1.0)]
    assert set(labels_of([tmp_path, *arrays])[0].split(",")) == {"normal", "cage_wear", "1"}


def test_a_blank_label_from_pandas_is_no_class():
    arrays = [Recording(np.zeros(8), 1000, label) for label in ("N", "I\u200b", np.nan)]
    source, _ = find_domains(DataConfig(), arrays, None, None, Hints())
    assert [each.label for each in source] == ["normal", "inner", None]


@pytest.mark.parametrize(
    "name", ["normal", "Healthy", "no fault", "normal_0.5", "good_2hp", "OK 2"]
)
def test_a_name_that_means_healthy_as_a_whole(name):
    assert is_healthy(name) and conditions_in(name) == {"normal"}


@pytest.mark.parametrize(
    "name",
    [
        "not_good",
        "abnormal",
        "good_but_noisy",
        "normal_wear",
        "un-healthy",
        "!ok",
        "ok?",
        "h",
        "H1",
        "n",
        "no",
        "nok",
        "no_grease",
        "no_bearing",
        "50%_good",
        "health_alarm",
    ],
)
def test_any_other_name_is_not_healthy(name):
    assert not is_healthy(name) and "normal" not in conditions_in(standard_label(name))


@pytest.mark.parametrize(
    ("name", "conditions"),
    [
        ("OR007@6", {"outer"}),
        ("inner_pitting", {"inner"}),
        ("rolling_element_severe", {"ball"}),
        ("b", set()),
        ("b_2", set()),
        ("no_inner_fault", set()),
        ("outer_seal", set()),
        ("wear_or_crack", set()),
    ],
)
def test_the_faults_that_a_name_holds(name, conditions):
    assert conditions_in(name) == conditions
