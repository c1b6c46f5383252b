"""Our int8, cached and batched paths against transformers' own, on the real weights."""

import json
import os
import platform
import re
import subprocess
import sys
import threading
from dataclasses import replace
from types import SimpleNamespace

import huggingface_hub as hub
import numpy as np
import psutil
import pytest
import torch
from fakes import photo
from PIL import Image, ImageDraw
from torch.nn.functional import cosine_similarity

from benchmarks import random_models
from benchmarks.measuring import AVX2_ONLY, plain_avx2
from benchmarks.merged import write_asker
from benchmarks.workloads import TEXTS
from selftalk_ros.core.errors import ModelError
from selftalk_ros.models.fast import int8, pretrained
from selftalk_ros.models.fast.blip import Blip
from selftalk_ros.models.fast.detr import Detr
from selftalk_ros.models.fast.siglip import SiglipEmbedder
from selftalk_ros.models.fast.smolvlm import BRIEFLY, LONGEST, SmolVlm, SmolVlmImage
from selftalk_ros.models.heap import release_free_memory
from selftalk_ros.models.interfaces import Briefing, Topic
from selftalk_ros.models.loading import Models
from selftalk_ros.models.presets import Part

QUESTIONS = ["What is this?", "What color is the saucer under the cup on the table?"]
CUP = photo("coffee")
CPU = torch.device("cpu")
X86 = [int8.fbgemm, int8.onednn] if platform.machine() == "x86_64" else []
KERNELS = [*X86, int8.qnnpack]


def stock_answer(model, processor, inputs, skip):
    options = {"max_new_tokens": LONGEST, "output_scores": True, "return_dict_in_generate": True}
    out = model.generate(**inputs, **options)
    tokens = out.sequences[0, skip:]
    chances = [s[0].float().softmax(-1)[t] for s, t in zip(out.scores, tokens, strict=True)]
    return processor.decode(tokens, skip_special_tokens=True), float(torch.stack(chances).prod())


def test_blip_in_a_batch_equals_stock_one_by_one(default_models, monkeypatch):
    from transformers import AutoProcessor, BlipForQuestionAnswering

    monkeypatch.setattr(default_models.answerer, "_merge", 0)
    folder = default_models.preset.answerer.weights_folder()
    model = BlipForQuestionAnswering.from_pretrained(folder)
    size = dict.fromkeys(("height", "width"), default_models.answerer.side)
    processor = AutoProcessor.from_pretrained(folder, size=size)
    ours = default_models.answerer.look(CUP).answer(QUESTIONS)
    for question, best in zip(QUESTIONS, ours, strict=True):
        inputs = processor(Image.fromarray(CUP), question, return_tensors="pt")
        text, chance = stock_answer(
            model, processor, {**inputs, "interpolate_pos_encoding": True}, 1
        )
        found = {answer.text: answer.confidence for answer in (best, *best.rivals)}
        assert found[text] == pytest.approx(chance, abs=0.05)


def test_merging_half_of_the_patches_keeps_blips_answers(default_models, monkeypatch):
    def answers(merge):
        monkeypatch.setattr(default_models.answerer, "_merge", merge)
        image = default_models.answerer.look(CUP)
        assert image._picture.memory.shape[-2] == 577 - 12 * merge
        assert image._picture.bias.float().exp().sum() == pytest.approx(577, 0.01)
        return image.answer(["What is in the cup?", "What color is the saucer?"])

    for merged, whole in zip(answers(24), answers(0), strict=True):
        assert merged.text == whole.text
        assert merged.confidence == pytest.approx(whole.confidence, abs=0.1)


def test_smolvlm_in_one_packed_row_equals_stock_one_by_one(default_models, tmp_path):
    from transformers import AutoProcessor, Idefics3ForConditionalGeneration

    folder = write_asker(tmp_path, side=512)
    model = Idefics3ForConditionalGeneration.from_pretrained(folder, dtype=torch.float32)
    processor = AutoProcessor.from_pretrained(folder, do_image_splitting=False)
    part = default_models.preset.asker
    with plain_avx2():
        exact = SmolVlm(replace(part, options={**part.options, "int8": False}), CPU)
    sight = exact.look_closely(CUP)
    ours, in_8_bits = sight.answer(QUESTIONS), default_models.asker.look_closely(CUP)
    assert [each.text for each in in_8_bits.answer(QUESTIONS)] == [each.text for each in ours]
    for question, answer in zip(QUESTIONS, ours, strict=True):
        content = [{"type": "image"}, {"type": "text", "text": question + BRIEFLY}]
        prompt = processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        inputs = processor(text=prompt, images=[Image.fromarray(CUP)], return_tensors="pt")
        sentence = {**inputs, "eos_token_id": sorted(exact.stops)}
        text, chance = stock_answer(model, processor, sentence, inputs["input_ids"].shape[1])
        assert answer.text == text.strip(" .").lower()
        assert answer.confidence == pytest.approx(chance, abs=0.05)


def test_shared_beginnings_and_a_reused_prompt_change_no_question(default_models, monkeypatch):
    monkeypatch.setattr("selftalk_ros.models.fast.smolvlm.STRAGGLERS", 0)
    part = default_models.preset.asker
    with plain_avx2():
        exact = SmolVlm(replace(part, options={**part.options, "int8": False}), CPU)
    image, openers = exact.look(CUP), ["", "", "What", "Where"]
    told = Briefing(["a cup", "a spoon"], ["What is in the cup? Coffee."])
    image.ask_about(told._replace(talk=["What is on the saucer? A spoon."]), [""], None)
    together = image.ask_about(told, openers, None)
    alone = [SmolVlmImage(exact, image.vectors).ask_about(told, [it], None)[0] for it in openers]
    assert together == alone and all(together)


def test_smolvlm_rates_an_answer_as_likely_as_it_was_to_write_it(default_models):
    """Without the asker's adapter, which has it write no space after a colon."""
    part = default_models.preset.asker
    plain = replace(part, options={**part.options, "lora": None, "int8": False})
    sight = SmolVlm(plain, CPU).look_closely(CUP)
    answers = sight.answer(QUESTIONS)
    ratings = sight.rate(QUESTIONS, [[answer.text, "elephant"] for answer in answers])
    for answer, (rated, absurd) in zip(answers, ratings, strict=True):
        assert rated == pytest.approx(answer.confidence, abs=0.1)
        assert absurd < 0.001


def miniature(kind, architecture, folder):
    """With random weights and a smaller side: ours, transformers', and the picture for theirs."""
    random_models.write(kind, folder, [*QUESTIONS, *TEXTS], random_models.Size(True), 0)
    with plain_avx2():
        ours = architecture(Part(kind, {"folder": ".", "side": 192, "int8": False}, folder), CPU)
    stock = random_models.stock(kind, folder, CPU, torch.float32).requires_grad_(False)
    return ours, stock, ours.picture(CUP, 192).permute(2, 0, 1)[None]


def test_blip_takes_a_smaller_picture_exactly_as_stock_does(tmp_path):
    ours, stock, picture = miniature("blip", Blip, tmp_path)
    patches = stock.vision_model(picture, interpolate_pos_encoding=True)[0]
    followed = ours.look(CUP).follow(QUESTIONS, ["cup", "the floor"])
    for question, (tokens, logits, _) in zip(QUESTIONS, followed, strict=True):
        ids = torch.tensor([ours.tokenizer.encode(question).ids])
        read = stock.text_encoder(ids, encoder_hidden_states=patches)[0]
        answer = torch.tensor([[ours.start, *tokens[:-1]]])
        expected = stock.text_decoder(answer, encoder_hidden_states=read).logits[0]
        assert torch.allclose(logits, expected, atol=1e-3)


def test_smolvlm_takes_a_smaller_picture_exactly_as_stock_does(tmp_path):
    ours, stock, picture = miniature("smolvlm", SmolVlm, tmp_path)
    image, (before, after) = ours.look(CUP), ours._around
    yes, no = ours.tokens(" Yes No")
    for question, odds in zip(QUESTIONS, image.affirm(QUESTIONS), strict=True):
        ids = [*before, *[stock.config.image_token_id] * 9, *after, *ours.turn(question)]
        logits = stock(torch.tensor([ids]), pixel_values=picture[None]).logits[0, -1]
        assert odds == pytest.approx(float(logits[yes] - logits[no]), abs=1e-3)


def test_the_asker_is_steered_and_looks_at_the_picture(default_models):
    openers = ["What is the", "What kind of", "What color is the"]
    cat, cup = (default_models.look(photo(n)).ask(openers, None) for n in ("chelsea", "coffee"))
    for question, opener in zip(cat + cup, openers * 2, strict=True):
        assert question.startswith(opener) and question.endswith("?"), cat + cup
    assert re.search(r"\b(cat|animal)", " ".join(cat))
    assert not re.search(r"\b(cat|animal)", " ".join(cup))


def test_of_a_sampled_batch_the_asker_drops_a_sixth_at_most(default_models):
    asker, asked = default_models.asker, []
    for name, things in (("chelsea", ["a cat"]), ("coffee", ["a cup", "a spoon"])):
        image = asker.look(photo(name))
        asked += [
            each for seed in (0, 1) for each in image.ask_about(Briefing(things), [""] * 18, seed)
        ]
    assert asked.count("") <= len(asked) / 6


def test_the_asker_asks_about_the_things_that_it_is_told_of(default_models):
    image = default_models.asker.look(CUP)
    for thing in ("spoon", "saucer"):
        told = Briefing(["a spoon", "a saucer"], [], [Topic(thing, about=True)])
        assert thing in image.ask_about(told, [""], None)[0]


def test_looking_closely_reads_small_print(default_models):
    sign = Image.new("RGB", (640, 480), "white")
    ImageDraw.Draw(sign).text((250, 220), "Closed on Friday", "black", font_size=20)
    [read] = default_models.asker.look_closely(np.array(sign)).answer(["What does it say?"])
    assert "closed on friday" in read.text


def test_more_questions_than_the_cache_holds_and_two_pictures_in_turn(default_models):
    cup, cat = (default_models.asker.look_closely(each) for each in (CUP, photo("chelsea")))
    odds = cup.affirm(["Is there a cup? " * 10, "Is there a cat?"] * 14)
    assert min(odds[::2]) > 0 > max(odds[1::2])
    assert cat.affirm(["Is there a cat?"])[0] > 0


def test_warming_up_as_on_a_gpu_leaves_the_answers_alone(default_models):
    for model in (default_models.asker, default_models.answerer):
        sight = model.look(CUP)
        before = sight.answer(QUESTIONS)
        model._warm_up(CUP[:8, :8] * 0)
        assert sight.answer(QUESTIONS) == before


def test_a_model_in_two_roles_is_loaded_once(default_models):
    assert default_models.checker is default_models.answerer


def test_weights_are_converted_in_the_background_but_not_for_models_that_have_gone(default_models):
    reads = []

    def models():
        layer = int8.Int8Linear(int8.qnnpack, lambda: reads.append(1) or torch.ones(8, 64), None)
        asker = SimpleNamespace(deferred=[layer, gate])
        return Models(default_models.preset, CPU, asker, None)

    gate = int8.Int8Linear(int8.qnnpack, lambda: opened.wait() and torch.ones(8, 64), None)
    opened = threading.Event()
    kept = models()
    threads = [kept.prepare_in_background(), models().prepare_in_background()]
    opened.set()
    for thread in threads:
        thread.join()
    assert reads == [1]
    assert kept.asker.deferred[0](torch.ones(1, 64))[0].tolist() == pytest.approx([64] * 8, 0.02)
    assert reads == [1]


@pytest.mark.parametrize("side", [100, 1024])
def test_a_side_that_the_model_cannot_take_is_refused(default_models, side):
    part = default_models.preset.asker
    with pytest.raises(ModelError, match="multiple of 64, up to 512"):
        SmolVlm(replace(part, options={**part.options, "side": side}), CPU)


@pytest.mark.parametrize("width", [64, 256, 576])
@pytest.mark.parametrize("kind", KERNELS)
def test_int8_survives_a_huge_channel_and_rows_of_unlike_size(kind, width):
    torch.manual_seed(0)
    weight, bias, rows = torch.randn(96, width), torch.randn(96), torch.randn(5, width)
    rows[:, 7], weight[:, 7] = 60, 0
    rows[0] *= 1000
    exact = rows @ weight.T + bias
    assert cosine_similarity(int8.Int8Linear(kind, lambda: weight, bias)(rows), exact).min() > 0.995


def test_int8_is_still_right_when_onednn_is_held_to_avx2():
    """On a CPU with VNNI, weights that use all 8 bits would then overflow."""
    trial = """
import torch
from selftalk_ros.models.fast import int8
weight, rows = torch.randn(96, 64).sign() @ int8._hadamard(torch.float32), torch.randn(64, 64)
found = int8.Int8Linear(int8.for_many_rows(int8.for_this_cpu()), lambda: weight, None)(rows)
print(torch.cosine_similarity(found, rows @ weight.T).min().item())
"""
    printed = subprocess.check_output([sys.executable, "-c", trial], env=os.environ | AVX2_ONLY)
    assert float(printed) > 0.995


def test_qnnpack_holds_each_weight_once():
    weight = torch.randn(8192, 4096)
    int8.qnnpack(weight[:8])  # whatever it sets up once
    release_free_memory()
    before = psutil.Process().memory_info().rss
    layer = int8.Int8Linear(int8.qnnpack, lambda: weight, None)
    for rows in (torch.randn(2, 4096), torch.rand(3, 4096)):
        assert cosine_similarity(layer(rows), rows @ weight.T).min() > 0.995
    release_free_memory()
    assert psutil.Process().memory_info().rss - before < 1.5 * weight.numel()


def test_a_folder_of_another_model_is_named(default_models, tmp_path):
    folder = default_models.preset.asker.weights_folder()
    with pytest.raises(ModelError, match="holds no blip model"):
        Blip(Part("blip", {"folder": folder}, tmp_path), CPU)
    (tmp_path / "preprocessor_config.json").write_text(json.dumps({}))
    with pytest.raises(ModelError, match="cannot be loaded"):
        SmolVlm(Part("smolvlm", {"folder": "."}, tmp_path), CPU)


@pytest.fixture
def exact_models(default_models):
    """With SmolVLM in floating point: 8 bits move its probabilities by up to 0.3."""
    part = default_models.preset.asker
    asker = SmolVlm(replace(part, options={**part.options, "int8": False}), CPU)
    return replace(default_models, asker=asker)


def assert_agrees(reference, device, **options):
    def load(kind, role):
        part = getattr(reference.preset, role)
        return kind(replace(part, options={**part.options, **options}), device)

    detr, siglip = load(Detr, "detector"), load(SiglipEmbedder, "embedder")
    assert detr.dtype == (torch.float16 if options.get("cuda_graphs") else detr.dtype)
    for picture in (CUP, np.full_like(CUP, 255)):
        assert all(each.isfinite().all() for each in detr.predict(picture))
        boxes = [(0, 0, 1, 1), (0.3, 0, 0.7, 0.7)]
        alike = siglip.embed(picture, boxes) * reference.embedder.embed(picture, boxes)
        assert alike.sum(1).min() > 0.97
    ours, theirs = (
        max(each.detect(CUP, ()), key=lambda found: (found.label == "cup", found.score))
        for each in (detr, reference.detector)
    )
    assert ours.label == "cup" and ours.score == pytest.approx(theirs.score, abs=0.02)
    assert ours.box == pytest.approx(theirs.box, abs=0.01)

    # To "What is this?", rounding decides between "coffee" and "cup of coffee".
    plain = ["What drink is in the cup?", QUESTIONS[1]]
    for kind, role in ((Blip, "answerer"), (SmolVlm, "asker")):
        model = load(kind, role)
        # SmolVLM answers only at its full size; its small picture is for asking.
        look = "look_closely" if kind is SmolVlm else "look"
        sight, expected = (getattr(each, look)(CUP) for each in (model, getattr(reference, role)))
        for ours, theirs in zip(sight.answer(plain), expected.answer(plain), strict=True):
            assert ours.text == theirs.text
            if kind is Blip or not model.deferred:
                assert ours.confidence == pytest.approx(theirs.confidence, abs=0.1)
        there, missing = sight.affirm(["Is there a cup?", "Is there a dog?"])
        assert there > 0 > missing
    assert "cup" in " ".join(
        model.look(CUP).ask_about(Briefing(["a cup"]), ["What color is the"] * 5, 0)
    )


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("graphs", [False, True])
def test_cuda_agrees_with_the_cpu(exact_models, graphs):
    assert_agrees(exact_models, torch.device("cuda"), cuda_graphs=graphs)


@pytest.mark.full
def test_half_precision_in_the_shapes_of_cuda_graphs_does_not_overflow(
    exact_models, monkeypatch, tmp_path
):
    monkeypatch.setattr(pretrained, "precision", lambda device: torch.float16)
    monkeypatch.setattr(hub.constants, "HF_ASSETS_CACHE", str(tmp_path))
    assert_agrees(exact_models, CPU, int8=False, cuda_graphs=True)
    names = SiglipEmbedder(exact_models.preset.embedder, CPU).names(["cup"])
    assert names[0] @ exact_models.embedder.names(["cup"])[0] > 0.995


@pytest.mark.full
@pytest.mark.parametrize("kind", KERNELS)
def test_each_kind_of_cpu_agrees(default_models, monkeypatch, kind):
    monkeypatch.setattr(pretrained, "precision", lambda device: torch.float32)
    monkeypatch.setattr(int8, "for_this_cpu", lambda: kind)
    assert_agrees(default_models, CPU)
