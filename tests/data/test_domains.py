import pytest

from bearing_jax import InputError, load_config
from bearing_jax.config import DataConfig, DomainConfig
from bearing_jax.data.domains import find_domains, read_domains
from bearing_jax.data.entry import Hints
from tests.data.datasets.publisher import place
from tests.support import tiny_recordings, write_manifest


def read(config, source, target, data_dir=None):
    return read_domains(config, find_domains(config, source, target, data_dir, Hints()))


def refusal(dataset, data_dir):
    with pytest.raises(InputError) as raised:
        read(DataConfig(source=DomainConfig(dataset)), None, None, data_dir)
    return str(raised.value)


@pytest.mark.parametrize(
    ("dataset", "present"),
    [
        ("cwru", "uestc/manifest.csv"),
        ("cwru", "cwru/105.mat"),
        ("cwru", "cwru/manifest.csv"),
        ("cwru/fan_end_12k.csv", "cwru/manifest.csv"),
    ],
)
def test_absent_data_name_the_command_that_gets_them(tmp_path, dataset, present):
    place(tmp_path / "my data" / present, b"path,label\n97.mat,normal\n")
    command = f"python launch.py data cwru --data_dir='{tmp_path}/my data'"
    assert refusal(dataset, tmp_path / "my data").endswith(command)


def test_without_a_data_dir_the_installed_program_names_itself(monkeypatch):
    monkeypatch.setattr("sys.argv", ["/usr/bin/bearing-jax"])
    assert refusal("jnu", None).endswith("bearing-jax data jnu --data_dir=D")


def test_no_command_is_offered_for_a_dataset_of_the_users_own(tmp_path):
    assert refusal("pumps", tmp_path).endswith("pumps: no such file or folder. Check the path.")


def test_a_selection_applies_to_given_manifests_unless_it_is_a_datasets_own(tmp_path):
    manifest = write_manifest(tmp_path / "rig", tiny_recordings(0))
    mine = DataConfig(DomainConfig(where="label=inner,outer"), DomainConfig(where="label=normal"))
    mine.label_by = "label,sample_rate"
    source, target, _ = read(mine, manifest, manifest)
    assert [each.label for each in source] == ["inner_4000", "outer_4000"]
    assert [each.label for each in target] == ["normal_4000"]
    source, target, _ = read(load_config("attenresnet_cwru").data, manifest, None)
    assert (len(source), target) == (3, [])
