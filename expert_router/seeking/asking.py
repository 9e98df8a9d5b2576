"""What is worth asking, by the information that its answer is expected to give."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import product
from statistics import median

import numpy as np
import yaml
from numpy.typing import NDArray
from scipy.special import entr

from expert_router.core.case import Evidence
from expert_router.core.inquiry import Asking
from expert_router.core.opinion import Candidate, Opinion
from expert_router.core.protocols import Brief, Context
from expert_router.experts.knowledge_expert import KnowledgeExpert
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.seeking.meaning import request_key
from expert_router.seeking.prices import request_price

_WORTH_ASKING = 0.05
"""In bits."""
_REQUESTS = 6
_LIKELY_KIND = 0.3
_FINDINGS_AT_ONCE = 4
_OUTCOMES = np.array(list(product((False, True), repeat=_FINDINGS_AT_ONCE)))
_REPORTED = 0.5
"""The share of a patient's findings that a report mentions."""

Column = NDArray[np.float64]


@cache
def questions() -> dict[str, dict[str, list[str] | str]]:
    return dict(yaml.safe_load(files(__package__).joinpath("questions.yaml").read_text("utf-8")))


@dataclass(frozen=True)
class Yields:
    """What each question brought on the dev cases."""

    answered: dict[str, tuple[float, float]]
    """The chance of an answer, when the case does not cue it and when it does.

    It is the chance of an item that the questions listed before it do not bring."""
    bits: dict[str, float]
    """How much an answer raised the right diagnosis."""


@cache
def shipped_yields() -> Yields:
    return Yields(**json.loads(files(__package__).joinpath("yields.json").read_text("utf-8")))


def _information(prior: Column, likelihoods: Column) -> Column:
    """Mutual information in bits. The last two axes of `likelihoods` are outcomes and hypotheses."""
    return np.asarray(
        (entr(likelihoods @ prior).sum(axis=-1) - entr(likelihoods).sum(axis=-2) @ prior) / np.log(2)
    )


class Asker:
    def __init__(self, knowledge: KnowledgeBase) -> None:
        self._knowledge = knowledge
        self._texts = list(questions())
        self._reveals = np.array(
            [knowledge.ontology.under(q.get("reveals", ())) for q in questions().values()]
        )
        self._findings_of = knowledge.index.direct.T.tocsr()

    def is_cued(self, evidence: Sequence[Evidence]) -> NDArray[np.bool_]:
        """For each question, whether the patient has a finding, or likely a disease, of its kind."""
        assessment, traits = self._knowledge.assess(evidence), self._knowledge.index.traits
        cued = np.asarray(self._reveals[:, list(assessment.reading.present)].any(axis=1))
        for place, question in enumerate(questions().values()):
            if kind := question.get("identifies"):
                belief = assessment.probabilities[assessment.leads] @ traits[str(kind)][assessment.leads]
                cued[place] = belief > _LIKELY_KIND * assessment.confidence
        return cued

    def separation(self, evidence: Sequence[Evidence], diseases: list[int], prior: Column) -> Column:
        """For each question, the bits that its answer is expected to give on which of `diseases` it is."""
        reading, traits = self._knowledge.assess(evidence).reading, self._knowledge.index.traits
        rows = self._findings_of[diseases]
        unknown = np.setdiff1d(rows.indices, [*reading.present, *reading.absent])
        chances = _REPORTED * rows[:, unknown].toarray().T.astype(float)
        alone = _information(prior, np.stack([chances, 1 - chances], axis=1))
        # The most telling findings of each question count jointly. Too few are padded with none.
        offered = np.pad(self._reveals[:, unknown] * alone, [(0, 0), (0, _FINDINGS_AT_ONCE)])
        best = np.argsort(-offered, axis=1, kind="stable")[:, :_FINDINGS_AT_ONCE]
        told = np.pad(chances, [(0, _FINDINGS_AT_ONCE), (0, 0)])[best]
        told *= (np.take_along_axis(offered, best, axis=1) > 0)[..., None]
        joint = np.where(_OUTCOMES[None, :, :, None], told[:, None], 1 - told[:, None]).prod(axis=2)
        gains = _information(prior, joint)
        for place, question in enumerate(questions().values()):
            if kind := question.get("identifies"):
                named = np.diag(_REPORTED * traits[str(kind)][diseases].astype(float))
                gains[place] = _information(prior, np.vstack([named, 1 - named.sum(axis=0)]))
        return gains

    def ranked(
        self, evidence: Sequence[Evidence], hypotheses: Iterable[Candidate], asking: Asking
    ) -> list[tuple[str, float]]:
        """The questions not yet asked, each with its expected bits, the best for its price first."""
        asked = {request_key(request.text) for request in asking.asked}
        if asking.questions:
            return [(text, 1.0) for text in asking.questions if request_key(text) not in asked]
        linked = {d: h.probability for h in hypotheses for d in self._knowledge.ontology.link(h.name)[:1]}
        held, yields = min(sum(linked.values()), 1.0), shipped_yields()
        # The answer may be none of the hypotheses. Then a question is worth what it usually is.
        bits = (1 - held) * np.array([yields.bits[text] for text in self._texts])
        if held:
            bits += held * self.separation(
                evidence, list(linked), np.array(list(linked.values())) / sum(linked.values())
            )
        bits *= [
            yields.answered[text][int(cued)]
            for text, cued in zip(self._texts, self.is_cued(evidence), strict=True)
        ]
        usual = median(asking.prices.values()) if asking.prices else 0.0

        def for_its_price(question: tuple[str, float]) -> float:
            price = request_price(question[0], asking.prices)
            return round(question[1] / (1 + (usual if price is None else price) / (usual or 1.0)), 9)

        offers = zip(self._texts, bits.tolist(), strict=True)
        return sorted((q for q in offers if request_key(q[0]) not in asked), key=for_its_price, reverse=True)


@cache
def load_asker(knowledge: KnowledgeBase) -> Asker:
    return Asker(knowledge)


class AskingExpert:
    """A knowledge expert that also requests whatever best tells its hypotheses apart."""

    def __init__(self, expert: KnowledgeExpert, knowledge: KnowledgeBase) -> None:
        self.profile, self._expert, self._knowledge = expert.profile, expert, knowledge

    async def consult(self, brief: Brief, context: Context) -> Opinion:
        assert brief.asking is not None
        opinion = await self._expert.consult(brief, context)
        ranked = load_asker(self._knowledge).ranked(brief.evidence, opinion.hypotheses, brief.asking)
        tests = tuple(text for text, bits in ranked if bits >= _WORTH_ASKING)[:_REQUESTS]
        return opinion.model_copy(update={"tests": tests})
