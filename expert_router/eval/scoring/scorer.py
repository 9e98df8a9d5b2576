"""The scorer: its options, its signature, and batches of pairs."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from expert_router.core.background import wait_for
from expert_router.core.errors import InputError
from expert_router.core.settings import Limits
from expert_router.eval.scoring.arithmetic import Tally, not_scored, total
from expert_router.eval.scoring.comparing import Comparer
from expert_router.eval.scoring.corpus import CorpusScore, aligned_columns, corpus_score
from expert_router.eval.scoring.entailment import Entailment
from expert_router.eval.scoring.facts import FactReader, Facts
from expert_router.eval.scoring.findings import FindingMatcher
from expert_router.eval.scoring.inputs import checked_pairs, is_readable
from expert_router.eval.scoring.judge import Judge
from expert_router.eval.scoring.markup import declines_to_answer
from expert_router.eval.scoring.score import Score
from expert_router.eval.scoring.signature import default_signature, judge_signature
from expert_router.knowledge.ontology.concepts import load_ontology
from expert_router.knowledge.ontology.sameness import load_sameness
from expert_router.knowledge.ontology.sources import Sources
from expert_router.llm.client import ModelClient
from expert_router.llm.gate import Gate
from expert_router.llm.models import open_transport
from expert_router.llm.params import checked_params
from expert_router.text.encoder import DEFAULT_ENCODER

_BATCH = 200
_JUDGES_AT_ONCE = 8
_UNREADABLE = (
    "The {} does not seem to be in English, which is all that the default score reads. "
    "Name a judge model to score it."
)

_Pair = tuple[str, str]


class Scorer:
    """ClinFEScore with chosen settings. The default needs no key and always gives the same result.

    The default reads English only, and misses right answers that describe a disease without naming it or use
    shorthand that no vocabulary has. It can also accept a near miss: a parent whose subtype the vocabularies
    lack, or the same broad disease at another site, such as superficial for deep vein thrombosis. And it may
    take a note for a conclusion, or pick the wrong phrase. A score's facts show what was read.

    A judge (`model`) can read other languages and knows more names. Both texts are sent to it, and its
    agreement with clinicians is unmeasured. A scorer can be pickled, and the pickle holds no key.

    Args:
        encoder: Another sentence-transformers model, by name or folder. The weights were fitted for the
            default, all-MiniLM-L6-v2.
        entailment: An NLI cross-encoder, by name or folder, such as "cross-encoder/nli-MiniLM2-L6-H768".
            It checks findings that match in part, and is several times slower.
        model: A LiteLLM model that extracts the facts and gives a verdict on each, in place of the above.
        api_base: The address of that model's server.
        params: LiteLLM parameters for that model.
    """

    def __init__(
        self,
        encoder: str | Path | None = None,
        entailment: str | Path | None = None,
        model: str | None = None,
        api_base: str | None = None,
        params: Mapping[str, Any] | None = None,
    ) -> None:
        params = checked_params(params, "params")
        if model and (encoder or entailment):
            raise InputError(
                "A judge model does all the matching, so it takes no encoder or entailment model."
            )
        if api_base and not model:
            raise InputError("api_base is the address of a judge model, and none was given.")
        if params and not model:
            raise InputError("params are for a judge model, and none was given.")
        self._settings = (encoder, entailment, model, api_base, params)
        self._judge: Callable[[list[_Pair]], list[Score]] | None = None
        if model is not None:
            from expert_router.llm.callbacks import traced_if

            transport = open_transport(model, api_base, "EXPERT_ROUTER_JUDGE_API_KEY", params)
            self.signature = judge_signature(model, api_base, transport.params)

            @cache
            def judge_of(_process: int) -> Judge:
                """A gate belongs to one event loop, and a forked child has its own."""
                gate = Gate({"judge": transport}, _JUDGES_AT_ONCE, Limits())
                return Judge(ModelClient("judge", caller=gate), self.signature)

            def judged(pairs: list[_Pair]) -> list[Score]:
                with traced_if(False):
                    return wait_for(judge_of(os.getpid()).score_all(pairs))

            self._judge = judged
            return
        encoder = str(encoder or DEFAULT_ENCODER)
        self._ontology = load_ontology(Sources.packaged())
        self._sameness = sameness = load_sameness(self._ontology, encoder)
        self._comparer = Comparer(
            sameness,
            FindingMatcher(self._ontology, sameness.similarity),
            Entailment(str(entailment)) if entailment else None,
        )
        self._reader = lru_cache(2 * _BATCH)(lambda text: FactReader(text, sameness))
        self.signature = default_signature(sameness, encoder, str(entailment or ""))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the settings alone: no model, and no key from the environment."""
        return type(self), self._settings

    def score(self, prediction: str, reference: str | Sequence[str]) -> Score:
        """Score one prediction. Of several accepted references, the best fitting counts."""
        return self.score_all([(prediction, reference)])[0]

    def score_all(self, pairs: Iterable[tuple[str, str | Sequence[str]]]) -> list[Score]:
        """Score pairs of prediction and reference. It is much faster than one at a time."""
        waiting = iter([checked_pairs(*pair) for pair in pairs])
        scores = []
        while batch := list(islice(waiting, _BATCH)):
            distinct = list(dict.fromkeys(pair for options in batch for pair in options))
            scored = {pair: score for pair in distinct if (score := self._settled_early(*pair))}
            rest = [pair for pair in distinct if pair not in scored]
            scored.update(zip(rest, (self._judge or self._matched)(rest), strict=True))
            scores += [_best([scored[pair] for pair in options]) for options in batch]
        return scores

    def corpus(
        self, predictions: Any, references: Any = None, *, against: Any = None, cases: Any = None
    ) -> CorpusScore:
        """Score a system's outputs: its accuracy and mean precision, recall and F1, with 95% intervals.

        Lists pair up by position, and Series must have the same index. A reference may be a list of accepted
        answers. With a frame, `against` and `cases` may be names of its columns.

        Args:
            predictions: A list or Series, or a data frame with the columns `prediction` and `reference`.
            references: A list or Series. With a frame: its column of references, or its two columns, as
                in `("answer", "truth")`.
            against: Another system's predictions for the same references, to be tested against.
            cases: Each pair's case, where a case has several. The intervals and the tests then take
                whole cases as their units.

        Raises:
            InputError: The lengths differ, a reference is blank, or a text is too long.
        """
        columns = aligned_columns(predictions, references, against, cases)
        own, others = (
            self.score_all(zip(columns.get(name, ()), columns["references"], strict=False))
            for name in ("predictions", "against")
        )
        return corpus_score(own, others, columns.get("cases") or range(len(own)))

    def _settled_early(self, prediction: str, reference: str) -> Score | None:
        """The score of a pair that cannot be read, or that a judge need not be paid for."""
        nothing = total(Tally([], [], {}), reference, self.signature)
        if self._judge and _identical(prediction, reference):
            return self._perfect(nothing)
        if declines_to_answer(prediction):
            return nothing.model_copy(update={"note": "No answer was given."}) if self._judge else None
        if not self._judge and not _identical(prediction, reference):
            for side, text in (("prediction", prediction), ("reference", reference)):
                if not is_readable(text, self._ontology):
                    return not_scored(reference, self.signature, _UNREADABLE.format(side))
        return None

    def _sides(self, prediction: str, reference: str) -> tuple[Facts, Facts]:
        ours, theirs = self._reader(prediction), self._reader(reference)
        is_silent = declines_to_answer(prediction) and not _identical(prediction, reference)
        if theirs.concludes(ours):
            return Facts() if is_silent else ours.diagnosed, theirs.as_reference
        return Facts() if is_silent else ours.findings, theirs.findings

    def _matched(self, pairs: list[_Pair]) -> list[Score]:
        sides = [self._sides(*pair) for pair in pairs]
        self._sameness.prepare((a.diagnosis, b.diagnosis) for a, b in sides if a.diagnosis and b.diagnosis)
        self._sameness.similarity.prepare(
            term.written
            for ours, theirs in sides
            if len(ours.statements) > 1 < len(theirs.statements) or theirs.diagnosis is None
            for statement in ours.statements + theirs.statements
            for term in statement.surroundings
        )
        scores = [
            total(self._comparer.compare(*side), reference, self.signature)
            for side, (_, reference) in zip(sides, pairs, strict=True)
        ]
        return [
            self._perfect(score) if _identical(*pair) else score
            for pair, score in zip(pairs, scores, strict=True)
        ]

    @staticmethod
    def _perfect(score: Score) -> Score:
        figures = dict.fromkeys(["precision", "recall", "f1"], 1.0)
        rank = 1 if score.aspects or not score.matches else None
        aspects = dict.fromkeys(score.aspects, 1.0)
        return score.model_copy(update=figures | {"verdict": "correct", "rank": rank, "aspects": aspects})


def _identical(one: str, other: str) -> bool:
    return one.casefold().strip(". \n").split() == other.casefold().strip(". \n").split()


def _best(scores: list[Score]) -> Score:
    """A reference that could not be scored may have been the best, unless another is met in full."""
    best = max(
        scores, key=lambda s: (s.verdict == "correct", s.f1 is None, s.verdict == "partly", s.f1 or 0.0)
    )
    rank = min((score.rank for score in scores if score.rank), default=None)
    return best if rank == best.rank else best.model_copy(update={"rank": rank})


@cache
def _scorer_of(params: str, *settings: Any) -> Scorer:
    encoder, entailment, model, api_base = settings
    return Scorer(encoder, entailment, model, api_base, json.loads(params))


def shared_scorer(
    encoder: str | Path | None = None,
    entailment: str | Path | None = None,
    model: str | None = None,
    api_base: str | None = None,
    params: Mapping[str, Any] | None = None,
) -> Scorer:
    """The one scorer of these settings in this process."""
    return _scorer_of(json.dumps(checked_params(params, "params")), encoder, entailment, model, api_base)


def clinfescore(
    prediction: str,
    reference: str | Sequence[str],
    *,
    encoder: str | Path | None = None,
    entailment: str | Path | None = None,
    model: str | None = None,
    api_base: str | None = None,
    params: Mapping[str, Any] | None = None,
) -> Score:
    """Grade `prediction` by its facts against `reference`, or the best fitting of several accepted ones.

    The options are those of `Scorer`, which also lists the limits. Identical texts score 1, and a prediction
    that is empty, NaN or "unknown" scores 0.

    A reference that is a note or a report, and has no diagnosis, is scored on its findings alone. To be sure
    that one is read as a conclusion, begin it with "Diagnosis:".

    Raises:
        InputError: The reference is empty, or a text has over 50,000 characters.
    """
    return shared_scorer(encoder, entailment, model, api_base, params).score(prediction, reference)
