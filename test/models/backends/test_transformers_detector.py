"""Other detectors than the default, as miniatures with random weights. test_detr has a real one."""

import pytest
import torch
import transformers as hf
from fakes import photo

from selftalk_ros.core.errors import ModelError
from selftalk_ros.models.backends.transformers_detector import TransformersDetector
from selftalk_ros.models.presets import Part

SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
SMALL |= {"num_attention_heads": 2}


def load(folder, **options):
    part = Part("transformers", {"folder": ".", **options}, folder)
    return TransformersDetector(part, torch.device("cpu"))


def check(found, names):
    assert found and {each.label for each in found} <= set(names)
    assert all(0 <= value <= 1 for each in found for value in (each.score, *each.box))


def test_a_detector_that_scores_each_class_on_its_own(tmp_path):
    torch.manual_seed(0)
    backbone = hf.RTDetrResNetConfig(
        embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4, out_indices=[2, 3, 4]
    )
    config = hf.RTDetrConfig(
        backbone_config=backbone,
        id2label={0: "cup", 1: "door"},
        encoder_in_channels=[8] * 3,
        decoder_layers=1,
        num_queries=10,
    )
    hf.RTDetrForObjectDetection(config).save_pretrained(tmp_path)
    hf.RTDetrImageProcessor(size={"height": 64, "width": 64}).save_pretrained(tmp_path)
    strict, lenient = load(tmp_path), load(tmp_path, confident=0.2)
    assert strict.labels == ("cup", "door")
    found = strict.detect(photo("coffee"), ())
    check(found, strict.labels)
    assert lenient.detect(photo("coffee"), ())[0].score > found[0].score


def test_a_zero_shot_detector_looks_for_the_nouns_it_is_given(tmp_path):
    torch.manual_seed(0)
    letters = [*"abcdefghijklmnopqrstuvwxyz"]
    words = [
        "!",
        *letters,
        *(f"{each}</w>" for each in letters),
        "<|startoftext|>",
        "<|endoftext|>",
    ]
    tokenizer = hf.CLIPTokenizer(
        vocab={word: i for i, word in enumerate(words)},
        merges=[],
        pad_token="!",
        model_max_length=16,
    )
    config = hf.Owlv2Config(
        text_config={**SMALL, "vocab_size": len(words)},
        vision_config={**SMALL, "image_size": 64, "patch_size": 16},
        projection_dim=16,
    )
    hf.Owlv2ForObjectDetection(config).save_pretrained(tmp_path)
    pictures = hf.Owlv2ImageProcessor(size={"height": 64, "width": 64})
    hf.Owlv2Processor(pictures, tokenizer).save_pretrained(tmp_path)
    assert load(tmp_path).labels == ()
    check(load(tmp_path).detect(photo("coffee"), ("cup", "door")), ("cup", "door"))
    check(load(tmp_path, nouns=["valve"]).detect(photo("coffee"), ("cup",)), ("valve",))


def test_a_model_that_is_no_detector_is_named(tmp_path):
    hf.BertConfig(**SMALL).save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="cannot be loaded as an object detector"):
        load(tmp_path)
