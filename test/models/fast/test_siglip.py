import huggingface_hub as hub
import numpy as np
import pytest
import torch
from fakes import photo

from selftalk_ros.models.fast.siglip import PROMPT, SiglipEmbedder
from selftalk_ros.models.presets import read_preset

PART = read_preset("default").embedder


def test_each_box_is_named_by_what_is_in_it(default_models):
    embedder = default_models.embedder
    pair = np.hstack([photo("chelsea"), photo("coffee")])
    vectors = embedder.embed(pair, [(0, 0, 0.5, 1), (0.5, 0, 1, 1)])
    assert embedder.odds(vectors, ("cup", "cat", "door")).argmax(axis=1).tolist() == [1, 0]


@pytest.mark.full
def test_it_matches_transformers_and_reads_each_name_once(tmp_path, monkeypatch):
    from transformers import AutoModel, AutoProcessor

    monkeypatch.setattr(hub.constants, "HF_ASSETS_CACHE", str(tmp_path))
    names, embedder = ("cat", "sofa"), SiglipEmbedder(PART, torch.device("cpu"))
    inputs = AutoProcessor.from_pretrained(PART.weights_folder())(
        images=photo("chelsea"),
        text=[*map(PROMPT.format, names)],
        padding="max_length",
        max_length=64,
        return_tensors="pt",
    )
    with torch.inference_mode():
        stock = AutoModel.from_pretrained(PART.weights_folder())(**inputs)
    assert (
        embedder.embed(photo("chelsea"), [(0, 0, 1, 1)])[0] @ stock.image_embeds[0].numpy() > 0.97
    )
    assert (embedder.names(names) * stock.text_embeds.numpy()).sum(axis=1).min() > 0.995

    monkeypatch.setattr("selftalk_ros.models.fast.siglip._NameVectors._encode", pytest.fail)
    again = SiglipEmbedder(PART, torch.device("cpu"))
    assert np.array_equal(again.names(("sofa",))[0], embedder.names(names)[1])
