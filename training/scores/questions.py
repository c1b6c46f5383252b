"""How near generated questions come to people's, and how much they vary."""

from __future__ import annotations

import shutil
from collections import Counter
from collections.abc import Sequence

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.models.papers.words import words_of

LONGEST = 25
"""The histogram's last bin also holds all longer questions."""


def require_java() -> None:
    if not shutil.which("java"):
        raise SelfTalkError(
            "METEOR and the COCO tokenizer need Java. Run `sudo apt install default-jre-headless`."
        )


class QuestionScorer:
    """The coco-caption measures, against each picture's questions by people."""

    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        require_java()
        self._references = _tokenised(references)
        self._meteor = Meteor()  # a Java process that takes seconds to start

    def __call__(self, questions: Sequence[str]) -> dict[str, float]:
        """One question for each picture, in order; "" where the asker gave none."""
        pair = self._references, _tokenised([[question] for question in questions])
        bleu, _ = Bleu(4).compute_score(*pair, verbose=0)
        return {
            "CIDEr": float(Cider().compute_score(*pair)[0]),
            "METEOR": self._meteor.compute_score(*pair)[0],
            "ROUGE-L": float(Rouge().compute_score(*pair)[0]),
            **{f"BLEU-{n}": score for n, score in enumerate(bleu, start=1)},
            **variety(questions),
        }


def variety(questions: Sequence[str]) -> dict[str, float]:
    """Distinct questions, and the share that begins with the commonest three words."""
    asked = [tuple(words) for words in map(words_of, questions) if words]
    openings = Counter(words[:3] for words in asked)
    return {
        "distinct": len(set(asked)),
        "commonest opening": max(openings.values(), default=0) / max(len(asked), 1),
    }


def length_shares(questions: Sequence[str]) -> list[float]:
    counts = Counter(min(len(words_of(question)), LONGEST) for question in questions)
    return [counts[length] / len(questions) for length in range(LONGEST + 1)]


def _tokenised(groups: Sequence[Sequence[str]]) -> dict[int, list[str]]:
    # The Java programs take one text a line, with ||| between texts; "?" stands for an empty one.
    captions = {
        number: [{"caption": " ".join(text.replace("|", " ").split()) or "?"} for text in group]
        for number, group in enumerate(groups)
    }
    tokenised: dict[int, list[str]] = PTBTokenizer().tokenize(captions)
    return tokenised
