"""The score tables. Each has rows for baselines that never see the right picture."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import TypeAlias

from selftalk_ros.core.exchange import Answer
from selftalk_ros.models.papers.words import words_of
from training.data.samples import Sample
from training.evaluation.outputs import Exam, Questions, begins_with
from training.scores.answers import exact_match, vqa_accuracy
from training.scores.questions import QuestionScorer, length_shares, variety
from training.scores.wups import wups

Table: TypeAlias = dict[str, dict[str, float]]
"""Row name -> column name -> value."""


def question_table(exam: Exam, askers: Mapping[str, Questions]) -> Table:
    """`askers` is keyed by the prefix of each one's rows."""
    score = QuestionScorer([[s.question for s in group] for group in exam.groups.values()])
    table: Table = {}
    for prefix, asked in askers.items():
        rows = {
            "MAX": asked.most_likely,
            "MAX, shuffled images": exam.shuffled(asked.most_likely),
            "SAMPLE": asked.sampled,
            "SAMPLE, shuffled images": exam.shuffled(asked.sampled),
        }
        for name, questions in rows.items():
            row = table[prefix + name] = score([questions[image] for image in exam.images])
            if any(asked.openers.values()) and "shuffled" not in name:
                row["begins as chosen"] = fmean(
                    begins_with(questions[image], opener) for image, opener in asked.openers.items()
                )
    known = [sample.question for sample in exam.train]
    [(commonest, _)] = Counter(" ".join(words_of(question)) for question in known).most_common(1)
    chance = random.Random(exam.seed)
    drawn = chance.choices(known, k=len(exam.images))
    table[f"constant: {commonest}"] = score([commonest] * len(exam.images))
    table["random training question"] = score(drawn)
    table["people, one a picture"] = variety(
        [chance.choice(group).question for group in exam.groups.values()]
    )
    return table


def length_table(exam: Exam, askers: Mapping[str, Questions]) -> dict[str, list[float]]:
    lengths = {"people": length_shares([sample.question for sample in exam.test])}
    for prefix, asked in askers.items():
        if len(askers) == 1:
            lengths[f"{prefix}MAX"] = length_shares(list(asked.most_likely.values()))
        lengths[f"{prefix}SAMPLE"] = length_shares(list(asked.sampled.values()))
    return lengths


def answer_table(exam: Exam, answerers: Mapping[str, Mapping[Sample, Answer]]) -> Table:
    rows = {name: [found[s].text for s in exam.test] for name, found in answerers.items()}
    known = [answer for sample in exam.train for answer in sample.answers]
    [(commonest, _)] = Counter(known).most_common(1)
    rows[f"constant: {commonest}"] = [commonest] * len(exam.test)
    rows["random training answer"] = random.Random(exam.seed).choices(known, k=len(exam.test))
    return {name: _answer_scores(answers, exam.test) for name, answers in rows.items()}


def reliability(answers: Mapping[Sample, Answer]) -> list[dict[str, float]]:
    """How often answers are right, for each tenth of confidence."""
    bins = defaultdict(list)
    for sample, answer in answers.items():
        if answer.confidence is not None:
            right = exact_match(answer.text, sample.answers)
            bins[min(int(answer.confidence * 10), 9)].append((answer.confidence, right))
    return [
        {
            "confidence": fmean(confidence for confidence, _ in pairs),
            "right": fmean(right for _, right in pairs),
            "answers": len(pairs),
        }
        for _, pairs in sorted(bins.items())
    ]


def _answer_scores(answers: Sequence[str], samples: Sequence[Sample]) -> dict[str, float]:
    pairs = [(answer, sample.answers) for answer, sample in zip(answers, samples, strict=True)]
    scores = {
        "accuracy": fmean(exact_match(*pair) for pair in pairs),
        "WUPS 0.9": fmean(wups(*pair, 0.9) for pair in pairs),
        "WUPS 0.0": fmean(wups(*pair, 0.0) for pair in pairs),
    }
    if all(len(truths) > 3 for _, truths in pairs):  # with fewer people, no answer could score 1
        scores["VQA accuracy"] = fmean(vqa_accuracy(*pair) for pair in pairs)
    return scores
