"""Taking out of an opinion what cannot be right, without asking again."""

import re
from collections.abc import Collection, Iterable

from expert_router.core.opinion import Hypothesis, Opinion
from expert_router.knowledge.ontology.concepts import Ontology


def checked_opinion(
    opinion: Opinion, evidence_ids: Collection[str], colleagues: Collection[str], ontology: Ontology
) -> Opinion:
    """The opinion in order, less unknown ids, unknown referrals and duplicate hypotheses."""
    dropped: list[str] = []

    def known(given: Iterable[str], valid: Collection[str], kind: str) -> tuple[str, ...]:
        by_spelling = {name.lower(): name for name in valid}
        spellings = {re.sub(r"\W+", "_", name.strip(" []")).lower(): name for name in given}
        dropped.extend(f"unknown {kind}: {name}" for key, name in spellings.items() if key not in by_spelling)
        return tuple(by_spelling[key] for key in spellings if key in by_spelling)

    hypotheses: dict[int | str, Hypothesis] = {}
    for held in sorted(opinion.hypotheses, key=lambda held: -held.probability):
        if (identity := ontology.identity(held.name)) in hypotheses:
            dropped.append(f"duplicate hypothesis: {held.name}")
            continue
        cited = {
            side: known(getattr(held, side), evidence_ids, "evidence id")
            for side in ("supporting", "opposing")
        }
        hypotheses[identity] = held.model_copy(update=cited)
    referrals = known(opinion.referrals, colleagues, "referral")
    return opinion.model_copy(
        update={
            "hypotheses": tuple(hypotheses.values()),
            "referrals": tuple(colleague for colleague in referrals if colleague != opinion.expert),
            "dropped": tuple(dict.fromkeys(dropped)),
        }
    )
