"""Fits how far a library and lessons move the ranking.

python benchmarks/fit_library.py --documents articles.jsonl --out expert_router/memory/library/weights.json

It comes after the ranker, the router, the first pick and the score, since it learns lessons from a graded
run. It needs the ranker's dev cases, and so medrbench/dev.jsonl in EXPERT_ROUTER_DATA, which is not
distributed. training_data.py describes it. It also needs MedQuAD, and USMLE's dev cases less the twins of
MedQA's.

Each case meets the public libraries, small parts of them, parts in which a few diagnoses recur as on a ward,
and lessons from other dev cases. No test case is diagnosed, but USMLE's test rows are among the entries that
the other sets' cases can find. The shipped weights had 2,653 Wikipedia articles on diseases as `--documents`.
That copy is not distributed, and other documents, or none, give slightly different weights.
"""

import json
import sys
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import logsumexp
from training_data import training_examples
from weights_output import fit_parser, write_fit

from expert_router import Case, ExpertRouter, load_cases
from expert_router.cases.twins import TwinFinder, trace_of
from expert_router.experts.profile import load_profiles
from expert_router.experts.roster import Roster
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import Assessment, KnowledgeBase, load_knowledge
from expert_router.knowledge.ranker.ranking import shipped_weights
from expert_router.memory.library.collection import Collection
from expert_router.memory.library.entry import Entry, Kind
from expert_router.memory.library.indexing import index_entries
from expert_router.memory.library.opening import open_collections
from expert_router.memory.library.sources import open_source, solved_cases
from expert_router.memory.library.support import support_of
from expert_router.memory.library.view import Library, LibraryView
from expert_router.routing.conditional_logit import Array, fit
from expert_router.runs.learning.counting import counted_lessons
from expert_router.runs.learning.experience import experiences
from expert_router.text.words import name_key

OPTIONS, FOLDS, PENALTY = 320, 5, 2.0
IMPORTANCE = {"mac": 1.5, "medqa": 1.0, "nejm": 0.3, "medrbench": 0.5, "usmle": 0.4}
SMALL_SIZES, WARD_SIZES = (3, 10, 30, 100, 300), (4, 10, 25)


@dataclass
class Choice:
    """One stage with one library: what was retrieved, the right disease if it was not, and all the rest."""

    group: tuple[str, str]
    case_id: str
    features: dict[str, Array]
    before: Array
    right: Array
    unmoved: Array
    """The log shares of the ten likeliest diseases that were not retrieved."""
    place_before: int


def fold_of(case_id: str) -> int:
    return zlib.crc32(case_id.encode()) % FOLDS


def dev_cases(knowledge: KnowledgeBase) -> dict[str, list[Case]]:
    sets = defaultdict(list)
    for example in training_examples(knowledge):
        if example.source != "simulated":
            reference = example.case.reference or knowledge.ontology.labels[example.diseases[0]]
            sets[example.source].append(example.case.model_copy(update={"reference": reference}))
    # Some of USMLE's dev rows are twins of MedQA's test cases.
    medqa = TwinFinder([trace_of(case) for case in load_cases("medqa")])
    usmle = [case for case in load_cases("usmle", split="dev") if not list(medqa.twins(trace_of(case)))]
    return sets | {"usmle": [case for case in usmle if not case.flags]}


def indexed(entries: list[Entry], kind: Kind, knowledge: KnowledgeBase) -> Collection:
    return Collection("", kind, "", entries, index_entries(entries, kind, knowledge.index))


def lessons_by_fold(cases: list[Case], knowledge: KnowledgeBase) -> list[Collection]:
    """For each fold, the lessons of the other folds."""
    roster = Roster(load_profiles(), knowledge)
    with tempfile.TemporaryDirectory() as folder:
        seen = experiences([ExpertRouter().run(cases, Path(folder, "run"), progress=False)], roster)
    traces, collections = {case.key: case.trace for case in seen}, []
    for fold in range(FOLDS):
        lessons = counted_lessons([case for case in seen if fold_of(case.key) != fold], roster)
        entries = [one.as_entry(e, n, traces) for e, own in lessons.items() for n, one in enumerate(own)]
        collections.append(indexed(entries, "lesson", knowledge))
    return collections


def small_part(
    whole: Collection, case: Case, knowledge: KnowledgeBase, random: np.random.Generator
) -> Collection:
    """Users' own libraries are often small. One in eight of these has an entry on the case's diagnosis."""
    chosen = set(random.choice(len(whole.entries), random.choice(SMALL_SIZES), replace=False).tolist())
    wanted = knowledge.ontology.identity(str(case.reference))
    fitting = [whole.account_entries[n] for n, diagnosis in enumerate(whole.diagnoses) if diagnosis == wanted]
    chosen |= {int(random.choice(fitting))} if fitting and random.random() < 1 / 8 else set()
    entries = [whole.entries[number] for number in sorted(chosen)]
    return indexed(entries, whole.kind, knowledge)


def ward_part(
    whole: Collection, case: Case, knowledge: KnowledgeBase, random: np.random.Generator
) -> Collection:
    """Like a ward's own cases: a few diagnoses that recur, with the case's among them if it recurs too."""
    entries: dict[int | str, list[Entry]] = defaultdict(list)
    for diagnosis, number in zip(whole.diagnoses, whole.account_entries, strict=True):
        entries[diagnosis].append(whole.entries[number])
    recurring = [
        diagnosis
        for diagnosis, own in entries.items()
        if len({trace.id for entry in own for trace in entry.traces} - {case.id}) > 1
    ]
    chosen = {recurring[n] for n in random.permutation(len(recurring))[: random.choice(WARD_SIZES)]}
    chosen.add(knowledge.ontology.identity(str(case.reference)))
    return indexed(
        [e for diagnosis in recurring if diagnosis in chosen for e in entries[diagnosis]],
        whole.kind,
        knowledge,
    )


def choice(group: tuple[str, str], case: Case, alone: Assessment, view: LibraryView) -> Choice:
    support = support_of(alone, view.found(alone))
    diseases = alone.index.ontology.link(str(case.reference))
    right = np.array([d in (*diseases, name_key(str(case.reference))) for d in support.diagnoses], bool)
    rough = support.before + 8 * sum(c for name, c in support.features.items() if name.endswith("bm25"))
    kept = np.argsort(-(rough + 100 * right), kind="stable")[: OPTIONS - 2]
    shares = shipped_weights().shares(alone.probabilities).astype(float) + 1e-12
    place = int((shares > shares[diseases].max()).sum()) if diseases else len(shares)
    none_of_them = max(1 - shares.sum(), 1e-3)
    shares[[d for d in support.diagnoses if isinstance(d, int)]] = 0
    own = 0.0 if right.any() else shares[diseases].sum() if diseases else none_of_them
    rest = [own + 1e-30, shares.sum() + none_of_them - own + 1e-12]

    def padded(values: Array, filler: float, last: list[float]) -> Array:
        return np.r_[values[kept], np.full(OPTIONS - 2 - len(kept), filler), last].astype(np.float32)

    return Choice(
        group,
        case.id,
        {name: padded(column, 0, [0, 0]) for name, column in support.features.items()},
        padded(support.before, -99, list(np.log(rest))),
        padded(right, 0, [not right.any(), 0]) > 0,
        np.log(np.sort(shares)[-10:]) + (0 if diseases or right.any() else np.inf),
        place,
    )


def choices(knowledge: KnowledgeBase, documents: str | None) -> Iterator[Choice]:
    sets, random = dev_cases(knowledge), np.random.default_rng(0)
    sources = {name: open_source(name) for name in ("usmle", "usmle:dev", "medquad")}
    sources |= {"documents": open_source(documents)} if documents else {}
    sources["reports"] = solved_cases("reports", sets["mac"] + sets["medrbench"])
    parts = {name: open_collections([source], knowledge.index)[0] for name, source in sources.items()}
    lessons = lessons_by_fold(load_cases("usmle", split="dev"), knowledge)
    parts |= {f"lessons {fold}": collection for fold, collection in enumerate(lessons)}
    libraries: dict[tuple[str, ...], Library] = {}
    for source, cases in sets.items():
        solved = "usmle:dev" if source == "usmle" else "usmle"
        for case in cases:
            own = f"lessons {fold_of(case.id)}"
            mixes = [(solved,), ("medquad",), (solved, "medquad"), (own,), ("reports",)]
            mixes += [("documents",), (solved, "medquad", "documents")] if documents else []
            for mix in mixes:
                libraries[mix] = libraries.get(mix) or Library([parts[name] for name in mix], knowledge)
            named = {" + ".join(name.split()[0] for name in mix): libraries[mix] for mix in mixes}
            for name in (solved, "medquad", own):
                part = small_part(parts[name], case, knowledge, random)
                named[f"a little of {name.split()[0]}"] = Library([part], knowledge)
            for name in (solved, own):
                part = ward_part(parts[name], case, knowledge, random)
                # Most of a ward's new cases have one of its usual diagnoses.
                if (
                    knowledge.ontology.identity(str(case.reference)) in part.diagnoses
                    or random.random() < 0.1
                ):
                    named[f"a ward of {name.split()[0]}"] = Library([part], knowledge)
            views = {name: library.view(trace_of(case)) for name, library in named.items()}
            stages = [stage for stage in case.stages if stage.evidence]
            for count in {1, len(stages)}:
                alone = knowledge.assess([item for stage in stages[:count] for item in stage.evidence])
                is_last = count == len(stages)
                for name, view in views.items():
                    if (
                        (is_last and source in ("mac", "medqa"))
                        or name.startswith(("lessons", "a ward"))
                        or random.random() < 0.4
                    ):
                        yield choice((source + " first" * (not is_last), name), case, alone, view)


def fitted(data: list[Choice], validate: bool) -> dict[str, float]:
    names = sorted({name for one in data for name in one.features})
    features = np.zeros((len(data), OPTIONS, len(names)), np.float32)
    for row, one in enumerate(data):
        for name, column in one.features.items():
            features[row, :, names.index(name)] = column
    right, before = np.array([one.right for one in data]), np.array([one.before for one in data])
    importance = np.array([IMPORTANCE[one.group[0].split()[0]] for one in data])
    # A closer match must never count against a diagnosis, whatever the libraries here happen to show.
    rising = (
        "cosine",
        "bm25",
        "passage",
        "topics",
        "votes",
        "alike",
        "and_best",
        "on_topic",
        "place",
        "again",
    )
    bounds = [(0.0 if name.endswith(rising) else -np.inf, np.inf) for name in names]

    def weights(rows: Array) -> Array:
        penalties = np.full(len(names), PENALTY)
        return fit(features[rows], right[rows], before[rows], importance[rows], penalties, bounds)

    found = weights(np.ones(len(data), bool)).round(3)
    scores, half = features @ found + before, np.array([fold_of(one.case_id) % 2 == 0 for one in data])
    for held_out in (half, ~half) if validate else ():
        scores[held_out] = features[held_out] @ weights(~held_out) + before[held_out]
    report(data, scores, right)
    return dict(zip(names, found.tolist(), strict=True))


def report(data: list[Choice], scores: Array, right: Array) -> None:
    best = np.where(right, scores, -np.inf).max(axis=1, keepdims=True)
    unmoved = np.array([one.unmoved for one in data])
    after = (scores[:, :-2] > best).sum(axis=1) + (unmoved > best + 1e-4).sum(axis=1)
    before = np.array([one.place_before for one in data])
    for group in sorted({one.group for one in data}):
        rows = np.array([one.group == group for one in data])
        tops = (f"top-{k} {np.mean(before[rows] < k):.3f} to {np.mean(after[rows] < k):.3f}" for k in (1, 10))
        print(f"{group[0]:16} {group[1]:32}", *tops, sep="  ", file=sys.stderr)
    print(f"log loss {np.mean(logsumexp(scores, axis=1) - best.ravel()):.3f}", file=sys.stderr)


def main() -> None:
    parser = fit_parser(__doc__)
    parser.add_argument("--documents", metavar="SOURCE", help="a further library of documents to fit with")
    parser.add_argument("--validate", action="store_true", help="report on cases that were held out")
    options = parser.parse_args()
    data = list(choices(load_knowledge(Sources.packaged()), options.documents))
    write_fit(json.dumps(fitted(data, options.validate), indent=0), options.out)


if __name__ == "__main__":
    main()
