"""SmolVLM as an asker, an answerer, a checker and a referee, all from one encoding of the view."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile, zip_longest
from operator import eq
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.frame import Pixels
from selftalk_ros.models.fast.branches import Branch, Branches, WithLlama
from selftalk_ros.models.fast.checkpoint import Checkpoint
from selftalk_ros.models.fast.llama import SLOTS, Llama
from selftalk_ros.models.fast.pretrained import side_of
from selftalk_ros.models.fast.vit import Vit
from selftalk_ros.models.interfaces import Briefing, Topic
from selftalk_ros.models.presets import Part

BRIEFLY = "\nGive a very brief answer."
INSTRUCTION = "Write short questions about what you see."
# Untrained, it describes the picture when told to ask, but carries on a list that is begun for it.
EXAMPLE = "1. How big is the {last}?\n2."
LONGEST = 10  # new tokens
LONGEST_ENDING = 11  # of a question
STRAGGLERS = 1 / 6  # share of the questions for which another pass is not worth while
LONGEST_TEXT = 160  # tokens of a question that are read
ROOM = SLOTS - 320  # for branches, beside the picture and the instruction
# With these it asks about the picture as a picture, or chats with the reader.
UNWANTED = "Ġ(image|scene|background|foreground|photo|located|you|your|me|my|we)$"
TOP_K = 12
TEMPERATURE = 0.7
MIN_P = 0.08  # a token must have this share of the likeliest one's probability

Choice: TypeAlias = tuple[int, float]  # a token and its log-probability

# The published configurations leave out what equals transformers' defaults.
_VISION = {"num_hidden_layers": 12, "layer_norm_eps": 1e-6}
_TEXT = {"num_hidden_layers": 32}


def briefing(things: Sequence[str], talk: Sequence[str]) -> str:
    """How the asker's reply begins. In a small picture it invents things, unless it is told."""
    return "\n".join([f" I see {', '.join(things) or 'little'}.", *talk])


def cue(topic: Topic) -> str:
    """What comes before each question of a trained asker."""
    return f"\n{'About ' * topic.about}{topic.thing}:" if topic.thing else "\n"


class SmolVlm(WithLlama):
    def _build(self, weights: Checkpoint, config: Mapping[str, Any], part: Part) -> None:
        self.openers: Sequence[str] = tuple(part.options.get("openers", ()))
        self.trained = bool(lora := part.options.get("lora"))
        """An adapter has taught it to carry on a talk. See training/asker."""
        weights = weights.with_lora(part.folder / lora) if lora else weights
        vision = {**_VISION, **config["vision_config"]}
        self._pool, self._full_side = config["scale_factor"], vision["image_size"]
        self.side = side_of(part, self._full_side, vision["patch_size"] * self._pool)
        self._see = self.replayed(Vit(weights / "model.vision_model", vision, self.side))
        self._connect = weights.linear("model.connector.modality_projection.proj")
        self.llama = Llama(weights / "model.text_model", {**_TEXT, **config["text_config"]})
        self.run = self.replayed(self.llama)
        # An asker never needs this one, so it is not among those that are prepared.
        self.logits = replace(weights, deferred=[]).linear("lm_head")

        vocabulary = self.tokenizer.get_vocab()
        self.end = vocabulary["<end_of_utterance>"]
        self._reply = [self.end, *self.tokens("\nAssistant:")]
        edge = vocabulary["<fake_token_around_image>"]
        user = [vocabulary["<|im_start|>"], *self.tokens("User:")]
        self._around = [*user, edge, vocabulary["<global-img>"]], [edge]

        def matching(pattern: str) -> list[int]:
            return sorted(
                vocabulary[text] for text in filter(re.compile(pattern).fullmatch, vocabulary)
            )

        # The tokenizer writes Ġ for a space and Ċ for a new line.
        self.question_tokens = matching(rf"(?!{UNWANTED})Ġ?[a-z]+|ĠTV|ĠI|Wh(at|o|ere|ich)|'s|[-?.]")
        self.question_logits = weights.linear("lm_head", rows=torch.tensor(self.question_tokens))
        self.stops = {self.end, *matching(r".*[?.Ċ]")}

    def turn(self, question: str, request: str = "") -> list[int]:
        """The tokens from the end of the picture to the start of the reply."""
        return [*self.tokens(question)[:LONGEST_TEXT], *self.tokens(request), *self._reply]

    def look(self, pixels: Pixels) -> SmolVlmImage:
        return self._look(pixels, self.side)

    def look_closely(self, pixels: Pixels) -> SmolVlmImage:
        """At the side that it was trained on, which it needs for reading."""
        return self._look(pixels, self._full_side)

    @torch.inference_mode()
    def _look(self, pixels: Pixels, side: int) -> SmolVlmImage:
        """The picture goes in whole, as one tile. Each square of patches becomes one token."""
        patches = self._see(self.picture(pixels, side))[0]
        across = math.isqrt(len(patches)) // self._pool
        squares = patches.view(across, self._pool, across, -1).transpose(1, 2)
        before, after = (self.llama.embed(self.tensor(ids)) for ids in self._around)
        tokens = self._connect(squares.reshape(across**2, -1))
        return SmolVlmImage(self, torch.cat([before, tokens, after]))

    def _warm_up(self, pixels: Pixels) -> None:
        image = self.look(pixels)
        for count in (1, 12, 24):
            image.ask_about(Briefing(["a cup"] * count), ["What"] * count, 0)


class SmolVlmImage:
    def __init__(self, model: SmolVlm, vectors: Tensor) -> None:
        self._model = model
        self.vectors = vectors
        """The picture, as the first tokens of a prompt."""
        self._last: tuple[list[int], Tensor] | None = None

    def ask(self, openers: Sequence[str], seed: int | None) -> list[str]:
        return self.ask_about(Briefing(), openers, seed)

    @torch.inference_mode()
    def ask_about(self, told: Briefing, openers: Sequence[str], seed: int | None) -> list[str]:
        model, (things, talk, topics) = self._model, told
        if not model.trained:
            talk = [EXAMPLE.format(last=things[-1].split()[-1] if things else "room")]
            openers = [opener or "What" for opener in openers]
        so_far = model.tokens(briefing(things, talk))[-LONGEST_TEXT:]
        listing = self._prompt([*model.turn(INSTRUCTION), *so_far])
        chance = None if seed is None else np.random.default_rng(seed)

        def choose(states: Tensor) -> list[Choice]:
            best, where = (
                each.cpu().numpy() for each in model.question_logits(states).float().topk(TOP_K)
            )
            if chance:  # the Gumbel trick
                best[best < best[:, :1] + math.log(MIN_P)] = -np.inf
                best = best / TEMPERATURE + chance.gumbel(size=best.shape)
            picks = where[range(len(where)), best.argmax(1)]
            return [(model.question_tokens[pick], 0.0) for pick in picks]

        starts = [
            model.tokens((cue(topic or Topic()) if model.trained else " ") + opener)[:LONGEST_TEXT]
            for opener, topic in zip_longest(openers, topics)
        ]
        endings = self._complete(listing, starts, choose, LONGEST_ENDING, STRAGGLERS)
        return [
            opener + ending if ending.endswith("?") else ""
            for opener, (ending, _) in zip(openers, endings, strict=True)
        ]

    @torch.inference_mode()
    def answer(self, questions: Sequence[str]) -> list[Answer]:
        starts = [self._model.turn(question, BRIEFLY) for question in questions]
        return [
            Answer(text.strip(" .\n").lower() if probability else "", probability)
            for text, probability in self._complete(self._prompt([]), starts, self._likeliest)
        ]

    @torch.inference_mode()
    def affirm(self, questions: Sequence[str]) -> list[float]:
        turns = [self._model.turn(question) for question in questions]
        yes, no = self._model.tokens(" Yes No")
        odds: list[float] = []
        for batch in _fitting(list(map(len, turns))):
            states = Branches(self._model, self._prompt([])).begin([turns[i] for i in batch])
            logits = self._logits(states)
            odds += (logits[:, yes] - logits[:, no]).tolist()
        return odds

    @torch.inference_mode()
    def rate(self, questions: Sequence[str], answers: Sequence[Sequence[str]]) -> list[list[float]]:
        model = self._model
        trees: list[dict[Branch, list[int]]] = [
            {(i,): self._model.turn(question, BRIEFLY)}
            | {(i, j): model.tokens(f" {a.capitalize()}")[:32] for j, a in enumerate(answers[i])}
            for i, question in enumerate(questions)
            if answers[i]
        ]
        ends = [model.end, *model.tokens(".")]
        ratings: list[list[float]] = [[] for _ in questions]
        for batch in _fitting([sum(map(len, tree.values())) for tree in trees]):
            tree = {branch: tokens for i in batch for branch, tokens in trees[i].items()}
            states = Branches(model, self._prompt([])).extend(tree)
            leaves = [branch for branch in tree if len(branch) == 2]
            rows = [torch.cat([states[leaf[:1]][-1:], states[leaf]]) for leaf in leaves]
            scores = self._logits(torch.cat(rows)).log_softmax(-1).split(list(map(len, rows)))
            for leaf, each in zip(leaves, scores, strict=True):
                spelt = each[range(len(tree[leaf])), tree[leaf]].sum()
                ratings[leaf[0]].append(math.exp(spelt + each[-1, ends].logsumexp(0)))
        return ratings

    def _prompt(self, tokens: list[int]) -> Tensor:
        """The picture and then these. What begins the latest prompt too is not read again."""
        model, length = self._model, len(self.vectors) + len(tokens)
        latest, cache = self._last or ([], None)
        if cache is None or latest[: len(tokens)] != tokens:
            same = sum(takewhile(bool, map(eq, latest, tokens)))
            read = 0 if cache is None else len(self.vectors) + same
            branches = Branches(model, None if cache is None else cache[:, :, :read])
            vectors = torch.cat([self.vectors, model.llama.embed(model.tensor(tokens).long())])
            branches.read(vectors[read:], {(): length - read})
            self._last = tokens, (cache := branches.as_prompt())
        return cache[:, :, :length]

    def _logits(self, states: Tensor) -> Tensor:
        return self._model.logits(states).float()

    def _likeliest(self, states: Tensor) -> list[Choice]:
        scores, tokens = self._logits(states).log_softmax(-1).max(-1)
        return list(zip(tokens.tolist(), scores.tolist(), strict=True))

    def _complete(
        self,
        prompt: Tensor,
        starts: Sequence[list[int]],
        choose: Callable[[Tensor], list[Choice]],
        longest: int = LONGEST,
        stragglers: float = 0.0,
    ) -> list[tuple[str, float]]:
        """Each start's continuation to the end of a sentence, with its probability; 0 if cut."""
        model = self._model
        written: list[list[int]] = [[] for _ in starts]
        scores = [0.0] * len(starts)
        for batch in _fitting([len(start) + longest for start in starts]):
            branches, going = Branches(model, prompt), list(batch)
            states = branches.begin([starts[i] for i in going])
            while True:
                for i, (token, score) in zip(going, choose(states), strict=True):
                    written[i].append(token)
                    scores[i] += score
                going = [i for i in going if written[i][-1] not in model.stops]
                if len(going) <= stragglers * len(batch) or len(written[going[0]]) == longest:
                    break
                # Equal beginnings are one branch. Written tokens are negative, unlike a start's.
                tips = [(*starts[i], *(~token for token in written[i])) for i in going]
                more = branches.extend({tip: [~tip[-1]] for tip in tips})
                states = torch.cat([more[tip] for tip in tips])
        return [
            (model.tokenizer.decode(tokens), math.exp(score) * (tokens[-1] in model.stops))
            for tokens, score in zip(written, scores, strict=True)
        ]


def _fitting(sizes: Sequence[int]) -> Iterator[range]:
    """Runs of items whose tokens fit in the cache together."""
    start = used = 0
    for index, size in enumerate(sizes):
        if used + size > ROOM:
            yield range(start, index)
            start, used = index, 0
        used += size
    if sizes:
        yield range(start, len(sizes))
