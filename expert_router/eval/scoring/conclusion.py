"""Finding a text's conclusion: the candidate that is most like a disease, and most firmly put forward."""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from expert_router.eval.scoring.candidates import CandidateName
from expert_router.eval.scoring.choices import Choices, Features, explicitness
from expert_router.eval.scoring.extent import statement_span
from expert_router.eval.scoring.markup import refuses
from expert_router.eval.scoring.phrases import PhrasedText
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.text.negation import Span

_PUTS_FORWARD = {"answer", "likely", "points", "explains", "speaker", "is", "has", "could", "summary"}


@dataclass(frozen=True)
class StatedConclusion:
    span: Span
    """The diagnosis, with its causes and complications."""
    alternatives: list[Span]
    """The other entries of its ranking, in order."""
    odds: float
    """The log odds that the text concludes at all, and is not a report of findings or a note."""
    is_named: bool
    """It holds the name of an illness or a sign."""
    is_illness: bool
    is_explicit: bool
    """It is called the diagnosis, heads a ranking, or is a disease that opens the text with no verb."""
    heads_a_plain_list: bool
    """It is the first of a list that nothing calls a differential."""
    is_bare: bool
    """The text is this statement and no more."""
    is_in_a_story: bool
    """It comes after the first sentence, or after other words in a text of several."""
    listed: list[frozenset[str]]
    """The words of each entry, if the text is no more than a list of problems."""


@cache
def shipped_weights() -> dict[str, Features]:
    """One set to choose among candidates, and one to tell whether the text concludes."""
    return dict(json.loads(files(__package__).joinpath("weights.json").read_text("utf-8")))


def merit(features: Features, weights: Features) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


def _last_word(best: CandidateName, choices: Choices) -> CandidateName:
    """What the weights may not overrule: the last explicit conclusion wins, and else a ranking's first."""

    def is_tentative(candidate: CandidateName) -> bool:
        return "points" in candidate.before[:2] and not candidate.is_bold

    for other in choices.candidates:
        firmness, to_beat = explicitness(other), explicitness(best)
        if not other.is_illness or (other.is_in_an_entry and other.place != 1):
            continue
        is_later = (
            other.sentence > best.sentence and firmness >= max(to_beat, 1) and (to_beat or is_tentative(best))
        )
        # As in a pathologist's "organ, side, procedure: diagnosis".
        is_its_label = not best.is_illness and other.sentence == best.sentence and other.before[:1] == [":"]
        if is_later or is_its_label or (firmness == 2 and to_beat < 2):
            best = other
    for first, *_ in choices.rankings:
        is_put_forward = (
            explicitness(best) and not best.place and ("is" in best.before or not best.is_in_an_entry)
        )
        is_lesser = not best.is_illness or (best.is_in_an_entry and first.span < best.span)
        if is_lesser and not is_put_forward and first in choices.candidates and first.percent is None:
            return first
    return best


def choose(choices: Choices, weights: Features) -> CandidateName:
    return _last_word(max(choices.candidates, key=lambda c: merit(choices.of(c), weights)), choices)


def find_conclusion(phrased: PhrasedText, ontology: Ontology) -> StatedConclusion | None:
    """Whatever comes nearest to a diagnosis, if the text affirms anything."""
    choices = Choices(phrased, ontology)
    if not choices.candidates:
        return None
    best = choose(choices, shipped_weights()["choice"])
    if refuses(phrased.text) and not (
        best.place or _PUTS_FORWARD & {*best.before[:1], *best.after[:2], *best.heading}
    ):
        return None
    first = choices.candidates[0]
    opening = statement_span(phrased, first, choices.candidates)
    if first.is_illness and first.sentence < best.sentence and best.span[0] < opening[1]:
        best = first
    ranking = next((entries for entries in choices.rankings if best in entries), None)
    others = ranking or next(iter(choices.rankings), [])
    if best.percent is not None:
        with_percent = [c for c in choices.candidates if c.percent is not None and c.is_illness]
        others = sorted(with_percent, key=lambda c: -(c.percent or 0)) if len(with_percent) > 1 else others
    span = statement_span(phrased, best, choices.candidates)
    inside = [c for c in choices.candidates if span[0] <= c.span[0] < span[1]]
    is_named = any(c.is_illness or c.sign_share > 0.5 for c in inside)
    odds = merit(choices.of_concluding(best), shipped_weights()["concluding"])
    is_history = "past" in best.before[:1] or "past" in best.heading
    is_list_of_signs = len(inside) > 2 and all(
        c.sign_share > 0.5 and set(c.before[:1]) <= {",", "and"} for c in inside
    )
    may_conclude = (is_named or choices.is_one_phrase) and not (is_history or is_list_of_signs)
    is_disease = best.disease_share > 0.5 > best.sign_share
    is_headline = is_disease and span[0] == first.span[0] and choices.opens_with_a_name
    return StatedConclusion(
        span,
        [statement_span(phrased, entry, []) for entry in others if entry is not best],
        odds if may_conclude or explicitness(best) else -math.inf,
        is_named,
        any(candidate.is_illness for candidate in inside),
        bool(explicitness(best) or ranking or is_headline),
        best.place == 1 and best.percent is None and not {"other", "likely"} & best.heading,
        may_conclude and choices.is_one_phrase and span[0] == first.span[0],
        best.sentence > 0 or (len(phrased.context.sentences) > 2 and span[0] != first.span[0]),
        choices.listed,
    )
