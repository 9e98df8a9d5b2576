"""The scorer: its options, its signature, and batches of pairs."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

from expert_router.background import wait_for
from expert_router.errors import InputError
from expert_router.eval.scoring.arithmetic import total
from expert_router.eval.scoring.comparing import Comparer, has_diagnosis
from expert_router.eval.scoring.diagnoses import DiagnosisMatcher
from expert_router.eval.scoring.entailment import Entailment
from expert_router.eval.scoring.facts import Statement, extract
from expert_router.eval.scoring.findings import FindingMatcher
from expert_router.eval.scoring.judge import Judge
from expert_router.eval.scoring.markup import declines_to_answer
from expert_router.eval.scoring.roles import is_bare_name
from expert_router.eval.scoring.score import Score
from expert_router.eval.scoring.similarity import Similarity
from expert_router.knowledge.encoder import DEFAULT_ENCODER, load_encoder
from expert_router.knowledge.ontology import load_ontology
from expert_router.knowledge.sources import Sources
from expert_router.llm.client import ModelClient
from expert_router.llm.gate import Gate
from expert_router.llm.limits import Limits
from expert_router.llm.models import open_transport

VERSION = 1
"""Raised with any change to what the scorer returns."""
MAX_CHARACTERS = 50_000
_BATCH = 200
_JUDGES_AT_ONCE = 8

_Pair = tuple[str, str]


def _checked(prediction: object, reference: object) -> list[_Pair]:
    """The prediction with each accepted reference."""
    accepted = list(reference) if isinstance(reference, list | tuple) else [reference]
    for name, text in [("prediction", prediction), *(("reference", text) for text in accepted)]:
        if text is not None and not isinstance(text, str):
            raise InputError(f"The {name} should be text, not {type(text).__name__} ({text!r:.40}).")
        if text and len(text) > MAX_CHARACTERS:
            raise InputError(f"The {name} has {len(text):,} characters. The limit is {MAX_CHARACTERS:,}.")
    pairs = [
        (str(prediction or ""), text)
        for text in map(str, filter(None, accepted))
        if any(map(str.isalnum, text))
    ]
    if not pairs:
        raise InputError("The reference is empty, so there is nothing to score against.")
    return pairs


class Scorer:
    """ClinFEScore with chosen settings. The default needs no key and always gives the same result.

    Args:
        encoder: Another sentence-transformers model, by name or folder.
        entailment: An NLI cross-encoder, by name or folder, that checks findings in long text.
        model: A LiteLLM model that extracts the facts and gives a verdict on each, in place of the above.
        api_base: The address of that model's server.
    """

    def __init__(
        self,
        encoder: str | Path | None = None,
        entailment: str | Path | None = None,
        model: str | None = None,
        api_base: str | None = None,
    ) -> None:
        if model and (encoder or entailment):
            raise InputError(
                "A judge model does all the matching, so it takes no encoder or entailment model."
            )
        if api_base and not model:
            raise InputError("api_base is the address of a judge model, and none was given.")
        self._judge = None
        if model is not None:
            transport = open_transport(model, api_base, "EXPERT_ROUTER_JUDGE_API_KEY")
            self._judge = Judge(
                ModelClient("judge", caller=Gate({"judge": transport}, _JUDGES_AT_ONCE, Limits()))
            )
        if self._judge:
            self.signature = f"clinfescore:{VERSION}|judge:{model}"
            return
        encoder = str(encoder or DEFAULT_ENCODER)
        self._ontology = load_ontology(Sources.packaged())
        self._similarity = Similarity(load_encoder(encoder))
        self._comparer = Comparer(
            DiagnosisMatcher(self._ontology, self._similarity),
            FindingMatcher(self._ontology, self._similarity),
            Entailment(str(entailment)) if entailment else None,
        )
        self._facts = lru_cache(2 * _BATCH)(self._extract)
        versions = self._ontology.versions
        self.signature = (
            f"clinfescore:{VERSION}|mondo:{versions['mondo']}|hpo:{versions['hpo']}"
            f"|encoder:{encoder}|entailment:{entailment or 'none'}"
        )

    def score(self, prediction: str, reference: str | Sequence[str]) -> Score:
        """Score one prediction. Of several accepted references, the best fitting counts."""
        return self.score_all([(prediction, reference)])[0]

    def score_all(self, pairs: Iterable[tuple[str, str | Sequence[str]]]) -> list[Score]:
        """Score pairs of prediction and reference. It is much faster than one at a time."""
        waiting = iter([_checked(*pair) for pair in pairs])
        scores = []
        while batch := list(islice(waiting, _BATCH)):
            distinct = list(dict.fromkeys(pair for options in batch for pair in options))
            scored = {pair: score for pair in distinct if (score := self._at_a_glance(*pair))}
            rest = [pair for pair in distinct if pair not in scored]
            scored.update(
                zip(
                    rest, self._judged(self._judge, rest) if self._judge else self._matched(rest), strict=True
                )
            )
            scores += [max((scored[pair] for pair in options), key=_merit) for options in batch]
        return scores

    def _at_a_glance(self, prediction: str, reference: str) -> Score | None:
        """The score of a pair that a judge need not be paid for."""
        if self._judge and _identical(prediction, reference):
            return self._perfect(total([], [], [], reference, self.signature))
        if self._judge and declines_to_answer(prediction):
            return total([], [], [], reference, self.signature).model_copy(
                update={"note": "No answer was given."}
            )
        return None

    def _judged(self, judge: Judge, pairs: list[_Pair]) -> list[Score]:
        async def judge_all() -> list[Score]:
            tasks = [asyncio.create_task(judge.score(*pair, self.signature)) for pair in pairs]
            try:
                return await asyncio.gather(*tasks)
            finally:
                for task in tasks:
                    task.cancel()

        return wait_for(judge_all())

    def _extract(self, text: str, must_diagnose: bool) -> list[Statement]:
        return extract(text, self._ontology, must_diagnose=must_diagnose)

    def _sides(self, prediction: str, reference: str) -> tuple[list[Statement], list[Statement]]:
        wanted = self._facts(reference, False)
        if _identical(prediction, reference):
            return self._facts(prediction, False), wanted
        if declines_to_answer(prediction):
            return [], wanted
        # A lone phrase that no ontology knows, such as a drug, is a diagnosis if it is answered with one.
        if len(wanted) == 1 and not has_diagnosis(wanted) and has_diagnosis(self._facts(prediction, False)):
            wanted = self._facts(reference, is_bare_name(reference))
        return self._facts(prediction, has_diagnosis(wanted)), wanted

    def _matched(self, pairs: list[_Pair]) -> list[Score]:
        sides = [self._sides(*pair) for pair in pairs]
        self._similarity.prepare(
            term.written
            for ours, theirs in sides
            if any(statement.role != "diagnosis" for statement in theirs)
            for statement in ours + theirs
            for term in statement.terms
        )
        scores = [
            total(*self._comparer.compare(*side), reference, self.signature)
            for side, (_, reference) in zip(sides, pairs, strict=True)
        ]
        return [
            self._perfect(score) if _identical(*pair) else score
            for pair, score in zip(pairs, scores, strict=True)
        ]

    @staticmethod
    def _perfect(score: Score) -> Score:
        return score.model_copy(update={"precision": 1.0, "recall": 1.0, "f1": 1.0, "verdict": "correct"})


def _identical(one: str, other: str) -> bool:
    return one.casefold().strip(". \n").split() == other.casefold().strip(". \n").split()


def _merit(score: Score) -> tuple[bool, bool, float]:
    """A reference that could not be judged may have been the best, unless another is met in full."""
    return score.verdict == "correct", score.f1 is None, score.f1 or 0.0


@cache
def shared_scorer(
    encoder: str | Path | None = None,
    entailment: str | Path | None = None,
    model: str | None = None,
    api_base: str | None = None,
) -> Scorer:
    return Scorer(encoder, entailment, model, api_base)


def clinfescore(
    prediction: str,
    reference: str | Sequence[str],
    *,
    encoder: str | Path | None = None,
    entailment: str | Path | None = None,
    model: str | None = None,
    api_base: str | None = None,
) -> Score:
    """Grade `prediction` by its facts against `reference`, or the best fitting of several accepted ones.

    The options are those of `Scorer`.

    Raises:
        InputError: The reference is empty, or a text is too long.
    """
    return shared_scorer(encoder, entailment, model, api_base).score(prediction, reference)
