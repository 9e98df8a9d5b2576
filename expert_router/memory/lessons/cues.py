"""What cases showed, as short phrases, found by counting.

They are noisy for a diagnosis that has only one or two cases.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log

from expert_router.core.staging import NumberedEvidence, about_patient
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.knowledge.ranker.index import stems
from expert_router.knowledge.ranker.passages import Passage, as_source
from expert_router.knowledge.ranker.ranking import shipped_weights
from expert_router.text.words import Word, key_set, loosen, split_words, stem, word_keys

_EVERYDAY, _LONGEST, _PRIOR_CASES = 0.2, 4, 50
_CITED, _FINDING, _WORTH_TELLING = 2.0, 1.3, 2.7
_EVERYDAY_PHRASE = 0.7
_NARRATION = key_set(
    """
    about above across after again ago all almost along already also although always among and another any
    are around because been before began being below between both brought but came can come could currently
    describe despite did does done down during each either especially even ever every few from further get
    had has have having here him however into just last later least like made make many may mention more
    most much must near never next nor not notable note noted notice noticed now off often once only other
    otherwise out over own past per perform performed present quite rather really report reveal review said
    same say see seem seen several she should show shown significant since some soon start started state
    still such take than that them then there these they this those though through throughout thus time too
    under until upon use used very was way well went were what when where whether which while who whose will
    with within without would yet
    one two three four five six seven eight nine ten eleven twelve lbs sex non
    """
)


@dataclass(frozen=True)
class Cue:
    words: str
    roots: frozenset[str]
    weight: float


def cues_in(
    evidence: Sequence[NumberedEvidence], cited: Collection[str], knowledge: KnowledgeBase
) -> list[Cue]:
    """Its findings, and the phrases that it affirms. Those in the evidence that decided it count double."""
    told = about_patient(evidence)
    reading, labels = knowledge.read([as_source(item) for item in told]), knowledge.ontology.labels
    found = [(_in_running_text(labels[finding]), n, _FINDING) for finding, n in reading.present.items()]
    for n, passage in enumerate(reading.passages):
        found += [(words, n, _clinical(words, knowledge)) for words in _phrases(passage, knowledge)]
    return [
        Cue(words, frozenset(stems(words)), weight * (_CITED if told[n].id in cited else 1.0))
        for words, n, weight in found
    ]


def _clinical(words: str, knowledge: KnowledgeBase) -> float:
    """A phrase counts for less unless all its words are in the names of findings."""
    known = knowledge.ontology.findings.word_codes
    return 1.0 if all(loosen(key) in known for key in word_keys(words)) else _EVERYDAY_PHRASE


def _in_running_text(words: str) -> str:
    return words[0].lower() + words[1:] if words[1:].islower() else words


def _phrases(passage: Passage, knowledge: KnowledgeBase) -> Iterator[str]:
    """Only words that the ontologies use, which leaves out numbers and most people's names."""
    text, commonness = passage.text, shipped_weights().commonness
    affirmed = {root for sentence in passage.affirmed for root in sentence}
    together = {pair for sentence in passage.affirmed for pair in pairwise(sentence)}
    runs: list[list[Word]] = []
    for word in split_words(text):
        root = stem(word.key)
        is_known = root in affirmed and root in knowledge.index.vocabulary.numbers
        is_word = word.key.isalpha() and len(word.key) > 2 and word.key not in _NARRATION
        if not (is_known and is_word) or commonness.get(root, 0) > _EVERYDAY:
            continue
        last = runs[-1][-1] if runs and len(runs[-1]) < _LONGEST else None
        if last and text[last.end : word.start] in (" ", "-") and (stem(last.key), root) in together:
            runs[-1].append(word)
        else:
            runs.append([word])
    for run in runs:
        start = run[0].start
        start -= 4 * (text[max(start - 4, 0) : start].lower() in ("non-", "non "))
        yield _in_running_text(text[start : run[-1].end])


def root_rarities(cases: Sequence[Sequence[Cue]]) -> dict[str, float]:
    """How much each word tells one case from the others."""
    commonness = shipped_weights().commonness
    holders = Counter(root for cues in cases for root in {root for cue in cues for root in cue.roots})
    return {
        root: -log((count + _PRIOR_CASES * commonness.get(root, 0)) / (len(cases) + _PRIOR_CASES))
        for root, count in holders.items()
    }


def telling_cues(
    cases: Sequence[Sequence[Cue]], rarities: Mapping[str, float], count: int
) -> tuple[str, ...]:
    """Each adds the most that the ones before it lack: rare words that many of these cases hold."""
    worth = Counter[str]()
    for cues in cases:
        held: dict[str, float] = {}
        for cue in cues:
            held |= {root: max(cue.weight, held.get(root, 0)) for root in cue.roots}
        worth.update({root: weight * rarities[root] for root, weight in held.items()})
    waiting, chosen = (
        {cue.words: sorted(cue.roots) for cues in cases for cue in cues if cue.roots},
        list[str](),
    )

    # Among a few cases, no word can be rare.
    floor = min(_WORTH_TELLING, 0.6 * max(rarities.values(), default=1))

    def adds(words: str) -> float:
        return float(sum(worth[root] for root in waiting[words]) / len(waiting[words]) ** 0.5)

    while waiting and len(chosen) < count and adds(best := max(waiting, key=adds)) >= floor:
        chosen.append(best)
        for root in waiting.pop(best):
            worth[root] = 0
    return tuple(chosen)
