"""Grading a run once its cases are done, with a judge's requests going through the run's gate."""

import warnings

from expert_router.core.background import wait_for
from expert_router.eval.scoring.scorer import shared_scorer
from expert_router.llm.account import Account, charged_to
from expert_router.llm.gate import Gate
from expert_router.llm.params import Params
from expert_router.llm.transport import Transport
from expert_router.runs.run import Run, stored_grades


def graded(run: Run, gate: Gate, judge: Transport | None, params: Params) -> Run:
    if run.info.settings.task:
        if not stored_grades(run):
            run.rescore()
        return run
    scorer = shared_scorer(None, None, judge.name, judge.address, params) if judge else shared_scorer()
    is_current = stored_grades(run) and run.summary.score_signature == scorer.signature
    if not is_current or (judge and any(grade.is_unscored for grade in run.grades)):
        account = Account(gate)
        try:
            with charged_to(account):
                run.rescore(scorer)
        finally:
            wait_for(gate.close(wait=True))
            gate.forget(account.unusable)
        if judge and (unscored := [grade.score for grade in run.grades if grade.score and grade.is_unscored]):
            warnings.warn(
                f"The judge left {len(unscored):,} of {len(run.grades):,} cases unscored, and they count "
                "as not correct. Run the same again to ask it again. "
                f"The first cause: {unscored[0].note}",
                stacklevel=3,
            )
    return run
