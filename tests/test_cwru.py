"""The main claim on real recordings, on a short schedule and short windows."""

import csv

from tests.support import launch


def test_a_model_adapted_to_2_hp_names_the_3_hp_records(data_dir, tmp_path):
    (result,) = launch(
        "train",
        "--config=configs/attenresnet_cwru.py",
        f"--data_dir={data_dir}",
        f"--workdir={tmp_path}",
        "--config.data.window=1200",
        "--config.compare_source_only=false",
        "--nofigure",
        "--config.train.batch_size=32",
        "--config.train.epochs=8",
        "--config.train.learning_rate=1e-3",
    )
    assert result["target"]["accuracy"] >= 0.995
    assert result["shares_specimens"] is True

    with (data_dir / "cwru/manifest.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["load_hp"] == "3"]
    unseen = {row["path"]: row["label"] for row in rows if row["fault_size_in"] in ("", "0.007")}
    paths = [data_dir / "cwru" / name for name in unseen]
    flags = f"--model={tmp_path}", "--sample_rate=12000", "--channel=DE_time"
    verdicts = [each["verdict"] for each in launch("diagnose", *paths, *flags)]
    assert verdicts == list(unseen.values()) == ["normal", "inner", "ball", "outer"]
