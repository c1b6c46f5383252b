"""Whisper, against transformers' and on real speech."""
# ruff: noqa: F811

import numpy as np
import pytest
import torch
from sound import need, transcriber  # noqa: F401

from benchmarks.room import synthesise
from selftalk_ros.audio.calling import plain
from selftalk_ros.audio.files import read_chunks
from selftalk_ros.models.fast.whisper import Whisper
from selftalk_ros.models.presets import Part
from selftalk_ros.models.transcriber import RATE, WEIGHTS

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NO_GPU)])
def test_it_matches_transformers(tmp_path, device):
    from transformers import WhisperConfig, WhisperForConditionalGeneration

    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 128}
    shape = {f"{part}_{key}": n for part in ("encoder", "decoder") for key, n in sizes.items()}
    torch.manual_seed(0)
    config = WhisperConfig(d_model=64, max_source_positions=50, init_std=0.1, **shape)
    reference = WhisperForConditionalGeneration(config).eval()
    reference.save_pretrained(tmp_path)
    spectrogram, tokens = torch.randn(1, 80, 100), [7, 300, 41, 5]
    (tmp_path / "preprocessor_config.json").write_text("{}")
    whisper = Whisper(Part("", {"folder": ".", "int8": False}, tmp_path), torch.device(device))
    with torch.inference_mode():
        expected = reference(spectrogram, decoder_input_ids=torch.tensor([tokens])).logits[0]
        memory = whisper.encode(spectrogram.to(device))
        second, past = whisper.decode(tokens[:2], memory)
        third, past = whisper.decode(tokens[2:3], memory, past)
        fourth, _ = whisper.decode(tokens[3:], memory, past)
    found = torch.stack([second, third, fourth]).cpu()
    torch.testing.assert_close(found, expected[1:], atol=0.08, rtol=0)


def test_the_spectrogram_matches_transformers(transcriber):
    from transformers import WhisperFeatureExtractor

    sound = np.random.default_rng(0).normal(0, 0.1, RATE).astype(np.float32)
    extract = WhisperFeatureExtractor.from_pretrained(WEIGHTS.fetch())
    expected = extract(sound, sampling_rate=RATE).input_features
    np.testing.assert_allclose(transcriber.spectrogram(sound, 30), expected, atol=1e-3)


def test_it_writes_down_speech(transcriber, tmp_path):
    need("espeak-ng")
    text = "How many chairs are in the living room?"
    sound = np.concatenate(list(read_chunks(synthesise(text, tmp_path / "said.wav"))))
    transcript = transcriber.transcribe(sound)
    assert (plain(transcript.text), transcript.confidence > 0.6) == (plain(text), True)
