"""A panel's library, lessons and examples, and what each case may have of them."""

import hashlib
import json
import warnings
from collections.abc import Callable, Sequence
from functools import partial

from expert_router.cases.twins import CaseTrace, trace_of, trace_of_evidence
from expert_router.core.case import Case, Evidence
from expert_router.core.settings import Spec
from expert_router.experts.prompting import prompts_of
from expert_router.experts.roster import Roster
from expert_router.files.tables import listed
from expert_router.memory.aids import Aids
from expert_router.memory.library.collection import Collection
from expert_router.memory.library.opening import open_collections
from expert_router.memory.library.sources import open_source, solved_cases
from expert_router.memory.library.support import support_weights
from expert_router.memory.library.view import Library
from expert_router.runs.examples import Examples
from expert_router.runs.tuning import Tuning


def _described(collection: Collection) -> str:
    return f"{collection.name}, {len(collection.entries):,} {collection.kind}s, {collection.digest[:12]}"


class PanelAids:
    def __init__(self, spec: Spec, tuning: Tuning, roster: Roster) -> None:
        sources = [open_source(source) for source in spec.library]
        sources += [solved_cases("cases", cases) for cases in tuning.solved]
        collections = open_collections([*sources, *filter(None, [tuning.lessons])], roster.knowledge.index)
        self._library = Library(collections, roster.knowledge, roster.ids) if collections else None
        taught = {entry.expert for c in collections if c.kind == "lesson" for entry in c.entries}
        if absent := sorted(taught - {*roster.ids}):
            warnings.warn(
                f"{spec.lessons} has lessons for {listed(absent)}, who is not on the panel, so no specialist "
                "is told them. They still guide the ranking.",
                stacklevel=5,
            )

        self._examples = Examples(tuning.examples, spec) if tuning.examples else None
        self.versions = {"examples": self._examples.version} if self._examples else {}
        for name, kinds in (("library", ("case", "document")), ("lessons", ("lesson",))):
            if described := [
                _described(collection) for collection in collections if collection.kind in kinds
            ]:
                self.versions[name] = "; ".join(described)
        if collections:
            shipped = json.dumps([support_weights(), tuning.lessons and prompts_of("lessons")])
            self.versions["library weights"] = hashlib.sha256(shipped.encode()).hexdigest()[:12]

    def for_case(self, case: Case) -> Aids:
        """The whole case is compared, so that a twin is withheld from its first stage on."""
        return self._screened(partial(trace_of, case), case.article)

    def for_evidence(self, case_id: str, evidence: Sequence[Evidence]) -> Aids:
        return self._screened(partial(trace_of_evidence, evidence, case_id))

    def _screened(self, traced: Callable[[], CaseTrace], article: str | None = None) -> Aids:
        if not (self._library or self._examples):
            return Aids(article=article)
        trace = traced()
        library = self._library.view(trace) if self._library else None
        return Aids(library, article, self._examples.for_trace(trace) if self._examples else ())
