"""From the experts' opinions to one differential.

Wordings are joined by the score's own test of "the same diagnosis", and share its limits. A synonym that no
vocabulary holds can stay apart, and Mondo's families can be wider than a clinician's: it counts pulmonary
hypertension as a kind of hypertension.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from expert_router.core.opinion import Candidate, Hypothesis, Opinion
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness import are_at_odds, are_rivals, mutual_relation
from expert_router.tasks.families import gathered
from expert_router.text.words import word_keys

DEPTH = 10
_WORTH_NAMING = 1 / 3
"""The share of an entry's probability from which a subtype or detail is stated with its name."""


@dataclass(frozen=True)
class _Vote:
    held: Hypothesis
    probability: float
    """Its part of the fused probability."""
    leads: bool
    """It is the first choice of an expert who speaks for every field."""


@dataclass
class _Entry:
    name: str
    votes: list[_Vote]

    @property
    def wordings(self) -> set[str]:
        return {vote.held.name for vote in self.votes}

    @property
    def probability(self) -> float:
        return sum(vote.probability for vote in self.votes)


def fuse(opinions: Sequence[Opinion], ontology: Ontology) -> tuple[Candidate, ...]:
    """Each diagnosis gets its mean probability among the experts who had a say. Its subtypes add theirs."""
    by_name = _likeliest_first(_by_name(opinions, ontology))
    if all(opinion.own_field_only for opinion in opinions):
        return gathered([_candidate(entry, ontology) for entry in by_name], ontology)[:DEPTH]
    listed = [{held.name for held in opinion.hypotheses} for opinion in opinions]
    # A join can give an entry a plainer name, which a wording that was passed over then fits.
    entries = _joined(_joined(by_name, listed, ontology), listed, ontology)
    return tuple(_candidate(entry, ontology) for entry in entries[:DEPTH])


def _joined(apart: list[_Entry], listed: list[set[str]], ontology: Ontology) -> list[_Entry]:
    entries: list[_Entry] = []
    for named in apart:
        open_to_it = (
            entry
            for entry in entries
            if not any(are_rivals(a, b, listed, ontology) for a, b in product(named.wordings, entry.wordings))
        )
        if not any(_joins(named, entry, ontology) for entry in open_to_it):
            entries.append(named)
    return _likeliest_first(entries)


def _likeliest_first(entries: list[_Entry]) -> list[_Entry]:
    return sorted(entries, key=lambda entry: -_rounded(entry.probability))


def _rounded(probability: float) -> float:
    return min(float(f"{probability:.4g}"), 1.0)


def _by_name(opinions: Sequence[Opinion], ontology: Ontology) -> list[_Entry]:
    """An expert who speaks only of its own field has a say on what it names or rules out.

    Any other has a say on everything, and gives nothing to what it leaves out.
    """
    always = sum(not opinion.own_field_only for opinion in opinions)
    says = Counter(
        identity
        for opinion in opinions
        if opinion.own_field_only
        for identity in {ontology.identity(held.name) for held in opinion.hypotheses}
        | {ontology.identity(out.name) for out in opinion.ruled_out}
    )
    entries: dict[int | str, _Entry] = {}
    for opinion in opinions:
        for held in opinion.hypotheses:
            identity = ontology.identity(held.name)
            leads = held is opinion.hypotheses[0] and not opinion.own_field_only
            vote = _Vote(held, held.probability / (always + says[identity]), leads)
            entries.setdefault(identity, _Entry(held.name, [])).votes.append(vote)
    return list(entries.values())


def _joins(named: _Entry, entry: _Entry, ontology: Ontology) -> bool:
    """Add it to a likelier entry, if that is where it belongs."""
    relation = mutual_relation(named.name, entry.name, ontology)
    # Lower in a list than its subtype, a parent stands for the other kinds.
    if relation == "unrelated" or (relation == "more general" and not any(v.leads for v in named.votes)):
        return False
    if relation == "more general" or (relation == "same" and named.name.casefold() in entry.name.casefold()):
        entry.name = named.name
    entry.votes += named.votes
    return True


def _candidate(entry: _Entry, ontology: Ontology) -> Candidate:
    wordings: dict[str, float] = {}
    for vote in entry.votes:
        wordings[vote.held.full_name] = wordings.get(vote.held.full_name, 0.0) + vote.probability
    includes = {name: _rounded(wordings[name]) for name in sorted(wordings, key=lambda name: -wordings[name])}
    return Candidate(
        name=entry.name,
        detail=_detail(entry, ontology),
        probability=_rounded(entry.probability),
        includes=includes if len(includes) > 1 else {},
    )


def _detail(entry: _Entry, ontology: Ontology) -> str:
    """The likeliest detail or subtype, if enough of the entry has one and more is for it than against."""
    detailed = [(vote, said) for vote in entry.votes if (said := _beyond(vote.held, entry.name, ontology))]
    if not detailed:
        return ""
    best, said = max(detailed, key=lambda pair: pair[0].probability)
    against = sum(
        v.probability for v, _ in detailed if are_at_odds(v.held.full_name, best.held.full_name, ontology)
    )
    support = sum(vote.probability for vote, _ in detailed) - against
    return said if support > against and support >= _WORTH_NAMING * entry.probability else ""


def _beyond(held: Hypothesis, name: str, ontology: Ontology) -> str:
    """What a hypothesis says that `name` does not."""
    if ontology.identity(held.name) == ontology.identity(name):
        return held.detail
    is_longer = set(word_keys(name)) < set(word_keys(held.name.partition("(")[0]))
    if is_longer or mutual_relation(held.name, name, ontology) == "more specific":
        return ", ".join(filter(None, [held.name, held.detail]))
    return held.detail
