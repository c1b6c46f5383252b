"""Tiny random models of unlike architectures, and the real SmolVLM by its hub name."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import jinja2
import pytest
import torch
import transformers as t
from fakes import photo, pipeline, reply_about
from model_server import preset_of
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.backends.chat import ChatTurn, shrunk
from selftalk_ros.models.interfaces import Message
from selftalk_ros.models.loading import load_models
from selftalk_ros.models.presets import read_preset

SMALL = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "initializer_range": 0.3,
}
TEXT = SMALL | {"vocab_size": 270, "num_key_value_heads": 2, "head_dim": 16}
VISION = SMALL | {"image_size": 32, "patch_size": 8}
SQUARE = {"size": {"height": 32, "width": 32}}


def tokenizer(**special):
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({x: i for i, x in enumerate(["<p>", "<s>", "</s>", *letters])}, []))
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
    marks = {"pad_token": "<p>", "bos_token": "<s>", "eos_token": "</s>"}
    return t.PreTrainedTokenizerFast(tokenizer_object=core, extra_special_tokens=special, **marks)


def template(image):
    return "<s>User: " + image + "{{ messages[0].content[1].text }}</s>Robot:\n\n"


def llava():
    words = tokenizer(image_token="<image>")
    eye = t.CLIPImageProcessor(crop_size=32, size=32)
    processor = t.LlavaProcessor(
        eye, words, 8, "default", template("<image>"), num_additional_image_tokens=1
    )
    return processor, t.LlavaConfig(
        vision_config=t.CLIPVisionConfig(**VISION),
        text_config=t.LlamaConfig(**TEXT),
        image_token_index=words.image_token_id,
    )


def qwen(newer=False):
    """Patches end to end, positions in three dimensions, and features for several layers."""
    marks = ("image_pad", "video_pad", "vision_start", "vision_end")
    words = tokenizer(**{f"{mark.removesuffix('_pad')}_token": f"<|{mark}|>" for mark in marks})
    eye = t.Qwen2VLImageProcessor(patch_size=16, min_pixels=32**2, max_pixels=128**2)
    chat = template("<|vision_start|><|image_pad|><|vision_end|>")
    rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [4, 2, 2]}
    vision = {"depth": 2, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2}
    mixed = {"layer_types": ["linear_attention", "full_attention"]} if newer else {}
    config = t.Qwen3_5Config if newer else t.Qwen3VLConfig
    return t.Qwen3VLProcessor(eye, words, t.Qwen3VLVideoProcessor(), chat), config(
        vision_config=vision | {"out_hidden_size": 32, "deepstack_visual_indexes": [0]},
        text_config=TEXT | {"rope_parameters": rope} | mixed,
        image_token_id=words.image_token_id,
        video_token_id=words.video_token_id,
        vision_start_token_id=words.vision_start_token_id,
    )


def qwen_3_5():
    """The architecture of the preset `large`."""
    return qwen(newer=True)


def gemma():
    words = tokenizer(image_token="<image>", boi_token="<boi>", eoi_token="<eoi>")
    processor = t.Gemma3Processor(t.Gemma3ImageProcessor(**SQUARE), words, template("<boi>"), 4)
    return processor, t.Gemma3Config(
        vision_config=VISION,
        text_config=TEXT | {"sliding_window": 64},
        mm_tokens_per_image=4,
        image_token_index=words.image_token_id,
    )


def blip2():
    """No chat template, and an encoder with a decoder."""
    processor = t.Blip2Processor(t.BlipImageProcessor(**SQUARE), tokenizer(), num_query_tokens=2)
    text = {"d_model": 32, "d_ff": 32, "num_layers": 1, "num_heads": 2, "vocab_size": 270}
    return processor, t.Blip2Config(
        vision_config=VISION,
        qformer_config=SMALL | {"vocab_size": 8, "encoder_hidden_size": 32},
        text_config=text | {"model_type": "t5", "decoder_start_token_id": 0},
        num_query_tokens=2,
        image_token_index=processor.tokenizer.convert_tokens_to_ids("<image>"),
    )


def saved(architecture, folder):
    torch.manual_seed(0)
    processor, config = architecture()
    processor.save_pretrained(folder)
    t.AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    return folder


def load(model):
    with TemporaryDirectory() as folder:
        preset = preset_of(Path(folder), str(model))
        return load_models(Settings(model=preset, device="cpu"), lambda _: None)


@pytest.mark.parametrize("architecture", [llava, qwen, qwen_3_5, gemma, blip2])
def test_one_encoding_for_all_batches_gives_what_separate_calls_give(architecture, tmp_path):
    loaded = load(saved(architecture, tmp_path))
    generic, encoded = loaded.answerer, []
    generic.model.float()
    inner = next(generic.model.get_encoder("image").children())
    inner.register_forward_hook(lambda *_: encoded.append(1))
    turns = [ChatTurn("What?", 4), ChatTurn("What is on the table?", 4), ChatTurn("Is it red?", 4)]
    pictures = photo("coffee"), photo("chelsea")[:200]
    chats = [generic.look(pixels) for pixels in pictures]

    first = [chat._complete(turns[:2]) for chat in chats]
    rest = [chat._complete(turns[2:]) for chat in chats]
    assert len(encoded) == 2
    for pixels, *parts in zip(pictures, first, rest, strict=True):
        for turn, ours in zip(turns, parts[0] + parts[1], strict=True):
            [alone] = generic._generate(shrunk(pixels, 512), [turn])
            assert ours.text == alone.text
            expected = pytest.approx([token.logprob for token in alone.tokens], abs=1e-3)
            assert [token.logprob for token in ours.tokens] == expected

    reply = reply_about(pipeline(loaded), pictures[0], "Why <image> <boi> <|image_pad|>?")
    assert reply.certainty != "sure"
    asking = [ChatTurn("Ask.", 4, "What", seed=1)]
    assert chats[0]._complete(asking) == chats[0]._complete(asking)
    grown = []
    generic.chat(
        [Message("user", "Why?")], pictures[0], 9, lambda t: grown.append(t) or not grown[2:]
    )
    assert len(grown) == 3


def test_a_model_with_weights_missing_is_refused(tmp_path):
    file = saved(llava, tmp_path) / "config.json"
    config = json.loads(file.read_text())
    config["text_config"]["num_hidden_layers"] = 3
    file.write_text(json.dumps(config))
    with pytest.raises(ModelError, match=r"lacks \d+ weights"):
        load(tmp_path)


def test_a_jinja_too_old_for_chat_templates_is_named_at_loading(tmp_path, monkeypatch):
    folder = saved(llava, tmp_path)
    (folder / "chat_template.jinja").write_text(template("<image> "))  # one that is not compiled
    monkeypatch.setattr(jinja2, "__version__", "3.0.3")
    with pytest.raises(ModelError, match=r"needs a library.*jinja2>=3\.1"):
        load(folder)


def test_code_that_comes_with_a_model_is_never_run(tmp_path):
    code = dict.fromkeys(("AutoConfig", "AutoProcessor"), "own.Own")
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": code}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(ModelError, match="no code of its own"):
        load(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_real_model_by_hub_name_asks_answers_checks_and_chats():
    weights = read_preset("default").asker.hub_weights
    loaded = load(f"{weights.repo}@{weights.revision}")
    sight = loaded.look(photo("chelsea"))
    [question] = sight.ask(["What kind of"], None)
    assert question.startswith("What kind of") and {"cat", "animal"} & set(question.split())
    [answer] = sight.answer(["What animal is this?"])
    assert answer.text == "cat" and 0.5 < answer.confidence <= 1
    cat, bus = sight.affirm(["Is there a cat in the picture?", "Is there a bus in the picture?"])
    assert cat > 1 and bus < 0
    grown, talk = [], [Message("system", "Be brief."), Message("user", "What animal is this?")]
    loaded.asker.chat(talk, photo("chelsea"), 8, lambda text: not grown.append(text))
    assert "cat" in grown[-1].lower() and len(grown) > 1
