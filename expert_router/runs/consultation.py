"""A live case, saved after every step."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from expert_router.core.background import wait_for
from expert_router.core.case import Evidence, Stage
from expert_router.core.errors import InputError, LimitError, ModelError
from expert_router.core.opinion import Candidate, Notes
from expert_router.core.protocols import Router
from expert_router.core.records import first_fault
from expert_router.core.results import Result, StageResult, has_experts
from expert_router.core.routing import Routing, Situation
from expert_router.core.staging import Arrival
from expert_router.core.usage import Usage
from expert_router.graph.state import CaseState
from expert_router.llm.account import Account
from expert_router.llm.cache import ReplyCache
from expert_router.llm.gate import Gate
from expert_router.llm.ledger import Ledger
from expert_router.memory.aids import Aids
from expert_router.runs.case_checks import refuse_unusable_images
from expert_router.runs.case_runner import CaseRunner
from expert_router.runs.consultation_file import ConsultationFile, SavedConsultation
from expert_router.runs.info import SHIPPED, differences
from expert_router.runs.strategies import STRATEGIES


def _case_state(saved: SavedConsultation) -> CaseState:
    return CaseState(
        evidence=tuple(item for stage in saved.stages for item in stage.evidence),
        stages=saved.stages,
        notes=saved.notes,
        last_opinions=saved.last_opinions,
        counted=saved.counted,
    )


@dataclass
class _Steered:
    """A router, with the user's choices laid over it."""

    router: Router
    saved: SavedConsultation

    async def route(self, situation: Situation) -> Routing:
        def allowed(experts: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(expert for expert in experts if expert not in self.saved.excluded)

        routing = await self.router.route(
            situation.model_copy(update={"experts": allowed(situation.experts)})
        )
        added = () if situation.round else self.saved.added
        reasons = dict.fromkeys(added, "added by the user") | routing.reasons
        chosen = {"experts": added + allowed(routing.experts), "standing": allowed(routing.standing)}
        return routing.model_copy(update=chosen | {"reasons": reasons})


def _stage(name: str, evidence: tuple[str | Evidence, ...]) -> Stage:
    if strangers := [item for item in evidence if not isinstance(item, str | Evidence)]:
        raise InputError(
            f"Give each piece of evidence as text or Evidence, not a {type(strangers[0]).__name__}."
        )
    try:
        return Stage.model_validate({"name": name, "evidence": evidence})
    except ValidationError as error:
        raise InputError(f"The evidence cannot be used: {first_fault(error)}.") from error


class Consultation:
    """A case whose evidence is still arriving. Get one from `ExpertRouter.consultation`.

    Each step is saved to the SQLite file `path`, whole or not at all, so another process can go on from
    there. Several can have it open, and their steps take turns. `stages`, `differential` and `memories` are
    as of this object's last step.

    The ledger keeps each whole prompt, and each prompt holds all the evidence so far. So with a model, the
    file grows with the square of the number of additions.
    """

    def __init__(
        self,
        path: Path,
        runner: CaseRunner,
        open_gate: Callable[[Ledger, ReplyCache], Gate],
        versions: Callable[[], dict[str, str]],
        warn_of: Callable[[dict[str, Sequence[Evidence]]], None] = lambda evidence: None,
    ) -> None:
        if runner.settings.seek:
            raise InputError("In a consultation you add the evidence yourself, so leave out seek.")
        settings = runner.settings
        if settings.task or settings.leave_out or STRATEGIES[settings.strategy].votes:
            raise InputError("A consultation follows a diagnosis, and takes no task, leave_out or vote.")
        self.path = path
        """The SQLite file."""
        self._runner, self._open_gate, self._versions = runner, open_gate, versions
        self._warn_of = warn_of
        self._file = ConsultationFile(path)
        self._update(lambda saved: saved)

    @property
    def stages(self) -> tuple[StageResult, ...]:
        """Every stage so far."""
        return self._saved.stages

    @property
    def differential(self) -> tuple[Candidate, ...]:
        """After the latest evidence."""
        return self.stages[-1].differential if self.stages else ()

    @property
    def memories(self) -> dict[str, Notes]:
        """The notes of each expert who has been consulted."""
        return dict(self._saved.notes)

    def add(self, *evidence: str | Evidence, name: str | None = None) -> StageResult:
        """Consult the panel on new evidence, as one stage. If that fails, nothing is added.

        Replies that were paid for are then used when the evidence is given again.

        Args:
            evidence: Each piece as a text or as `Evidence`.
            name: The stage's name. By default it is numbered.

        Raises:
            LimitError: A cap is reached, such as `max_calls_per_case`.
            ModelError: No expert answered.
        """

        def consult(saved: SavedConsultation) -> SavedConsultation:
            stage = _stage(name or f"stage {len(saved.stages) + 1}", evidence)
            if not stage.evidence:
                raise InputError("There is no evidence to add.")
            self._warn_of({stage.name: stage.evidence})
            if self._runner.settings.images:
                refuse_unusable_images([stage], f"Stage {stage.name!r}")
            state, usage = self._advance(saved, Arrival(name=stage.name, evidence=stage.evidence))
            if self._runner.settings.max_calls_per_case and not has_experts(state["stages"][-1]):
                raise LimitError("max_calls_per_case is spent, so no expert can read this evidence.")
            kept = {key: value for key, value in state.items() if key in SavedConsultation.model_fields}
            return saved.model_copy(update=kept | {"usage": usage})

        return self._update(consult).stages[-1]

    def add_expert(self, expert: str) -> None:
        """From the next evidence on, consult this expert as well as those the router picks.

        `expert` is its id, such as "neurology". This undoes `exclude_expert`.
        """
        self._steer(expert, to="added", away_from="excluded")

    def exclude_expert(self, expert: str) -> None:
        """From the next evidence on, never consult this expert. Its memory is kept.

        `expert` is its id. This undoes `add_expert`.
        """
        self._steer(expert, to="excluded", away_from="added")

    def conclude(self) -> Result:
        """The panel's answer on the evidence so far. More can still be added."""
        saved = self._update(lambda saved: saved)
        state, usage = self._advance(saved, None)
        known = {"usage": usage, "stages": saved.stages, "withheld": self._aids(saved, None).withheld}
        return Result(case_id=self.path.stem, **known | dict(state["conclusion"]))

    def _steer(self, expert: str, to: str, away_from: str) -> None:
        experts = self._runner.panel().experts
        if expert not in experts:
            raise InputError(f"There is no expert {expert!r}. The panel has {', '.join(experts)}.")

        def steer(saved: SavedConsultation) -> SavedConsultation:
            lists = {to: tuple(dict.fromkeys([*getattr(saved, to), expert]))}
            lists[away_from] = tuple(other for other in getattr(saved, away_from) if other != expert)
            if len(lists["excluded"]) == len(experts):
                raise InputError(f"{expert} is the last expert on the panel.")
            return saved.model_copy(update=lists)

        self._update(steer)

    def _aids(self, saved: SavedConsultation, arrival: Arrival | None) -> Aids:
        known = [*_case_state(saved)["evidence"], *(arrival.evidence if arrival else ())]
        return self._runner.aids.for_evidence(self.path.stem, known)

    def _advance(self, saved: SavedConsultation, arrival: Arrival | None) -> tuple[CaseState, Usage]:
        panel = self._runner.panel()
        panel = replace(panel, router=_Steered(panel.router, saved))
        aids = self._aids(saved, arrival)
        with closing(Ledger(self.path)) as ledger, closing(ReplyCache(self.path)) as cache:
            gate = self._open_gate(ledger, cache)
            account = Account(gate, self.path.stem, usage=saved.usage)
            reached_a_cap = False
            try:
                state = wait_for(self._runner.advance(panel, _case_state(saved), arrival, account, aids))
                return state, account.usage
            except LimitError:
                reached_a_cap = True
                raise
            except ModelError:
                gate.forget(account.unusable)
                raise
            finally:
                wait_for(gate.close(wait=reached_a_cap))

    def _update(self, change: Callable[[SavedConsultation], SavedConsultation]) -> SavedConsultation:
        """Apply `change` to the latest state, which another process may have saved."""

        def checked_change(stored: SavedConsultation | None) -> SavedConsultation:
            before = self._checked(stored) if stored else SavedConsultation(settings=self._runner.settings)
            after = change(before)
            return after if after == stored else after.model_copy(update={"versions": self._versions()})

        self._saved = self._file.update(checked_change)
        return self._saved

    def _checked(self, saved: SavedConsultation) -> SavedConsultation:
        had, has = saved.versions or {}, self._versions()
        if had.get(SHIPPED) != has[SHIPPED]:
            # Another release's digests cannot be compared with ours, and its files must still open.
            had = has
        if changed := differences(saved.settings, had, self._runner.settings, has):
            raise InputError(f"{self.path} was opened with other settings: {changed}.")
        return saved
