import dataclasses
import io

import numpy as np
import pytest

from bearing_jax import InputError, attention_figure, load_model, look_inside, shrinkage_figure
from bearing_jax.models.inference import predict
from tests.support import RATE, ROOT, tiny_recordings


@pytest.fixture(scope="module")
def model():
    return load_model(ROOT / "tests/runs/fixtures/format1_attenresnet18")


@pytest.fixture(scope="module")
def seen(model):
    return look_inside(tiny_recordings(1), model, start=0.5)


def test_a_saved_model_shows_the_window_asked_for(model, seen):
    signal = model.preprocessing.apply(tiny_recordings(1)[0].signal, RATE)
    window = signal[RATE // 2 :][: model.preprocessing.window]
    assert np.corrcoef(window, seen[0].window)[0, 1] > 0.99999
    assert seen[0].axis[[0, 4]] == pytest.approx([0.5, 0.501])
    logits, _ = predict(next(iter(model.classifiers.values())), window[None])
    assert seen[0].predicted == model.classes[logits.argmax()]
    attention = seen[0].values["early_attention.attention"]
    np.testing.assert_allclose(attention.sum(1), np.ones(len(window) // 4), atol=1e-5)


def test_a_window_that_is_not_there_is_refused(model):
    recording = tiny_recordings(1)[0]
    with pytest.raises(InputError, match="give from 0 to"):
        look_inside(recording, model, start=2)
    with pytest.raises(InputError, match="inner1"):
        look_inside(dataclasses.replace(recording, signal=recording.signal[:100]), model)


def test_attention_is_drawn_where_it_is_received(seen):
    to_third = np.eye(4)[[2, 2, 2, 2]]
    figure = attention_figure([dataclasses.replace(seen[0], values={"a.attention": to_third})])
    heights, edges, _ = figure.axes[1].patches[0].get_data()
    assert heights.tolist() == [0, 0, 4, 0] and edges[0] == 0.5
    attention_figure([dataclasses.replace(seen[0], name="$\\bad{$")]).savefig(io.BytesIO())


def test_slopes_and_thresholds_are_drawn_by_window_and_channel(seen):
    values = {"a.slopes": np.array([0.1, 0.9]), "b.thresholds": np.array([2.0, 3.0])}
    figure = shrinkage_figure([dataclasses.replace(each, values=values) for each in seen])
    filed = [dataclasses.replace(seen[0], name=str(ROOT / "a.wav"), values=values)]
    assert shrinkage_figure(filed).axes[0].get_yticklabels()[0].get_text() == "a.wav (inner)"
    assert figure.axes[1].images[0].get_array().tolist() == [[2, 3]] * 3
    with pytest.raises(InputError, match="no slopes or thresholds"):
        shrinkage_figure(seen)
