"""Lessons without a model: the cues of each diagnosis, and how each expert fared with it."""

from collections import Counter
from collections.abc import Sequence

from expert_router.core.case import Evidence
from expert_router.experts.roster import Roster
from expert_router.knowledge.ranker.index import stems
from expert_router.memory.lessons.cues import cues_in, root_rarities, telling_cues
from expert_router.memory.lessons.lesson import MAX_CHARACTERS, MAX_CONFUSIONS, MAX_CUES, MAX_LESSONS, Lesson
from expert_router.memory.library.abbreviations import Abbreviations
from expert_router.runs.learning.experience import Experience, GradedAnswer


def counted_lessons(cases: Sequence[Experience], roster: Roster) -> dict[str, list[Lesson]]:
    """By expert. A lesson goes to the diagnosis's own specialist, and to each model expert who met it."""
    cues = {
        case.key: cues_in(
            case.evidence, {e for a in case.answers if a.is_right for e in a.cited}, roster.knowledge
        )
        for case in cases
    }
    rarities = root_rarities(list(cues.values()))
    ontology = roster.knowledge.ontology
    said_rightly = (answer.said for case in cases for answer in case.answers if answer.is_right)
    abbreviations = Abbreviations([*(case.diagnosis for case in cases), *said_rightly], ontology)
    names = {case.key: abbreviations.spelt_out(case.diagnosis) for case in cases}
    by_diagnosis: dict[int | str, list[Experience]] = {}
    for case in cases:
        by_diagnosis.setdefault(ontology.identity(names[case.key]), []).append(case)

    lessons: dict[str, list[Lesson]] = {}
    for alike in by_diagnosis.values():
        name = Counter(names[case.key] for case in alike).most_common(1)[0][0][:MAX_CHARACTERS]
        if not (telling := telling_cues([cues[case.key] for case in alike], rarities, MAX_CUES)):
            continue
        shared = Lesson.model_validate(
            {"diagnosis": name, "cues": telling, "from": [case.key for case in alike]}
        )
        answers: dict[str | None, list[GradedAnswer]] = {}
        for answer in (answer for case in alike for answer in case.answers):
            answers.setdefault(answer.expert, []).append(answer)
        answers.setdefault(_specialist(name, alike[0].evidence, roster), answers[None])
        for expert, own in answers.items():
            if expert is not None:
                lessons.setdefault(expert, []).append(_with_record(shared, own))
    return {expert: _bounded(own) for expert, own in lessons.items()}


def _specialist(diagnosis: str, evidence: Sequence[Evidence], roster: Roster) -> str:
    if profile := roster.specialty_of(diagnosis):
        return profile.id
    # Its name alone says little, as with an abbreviation, so the story counts too.
    story = roster.nearness(stems(" ".join(item.text for item in evidence)))
    return roster.ids[int((roster.nearness(stems(diagnosis)) * (" " in diagnosis) + story).argmax())]


def _with_record(lesson: Lesson, answers: Sequence[GradedAnswer]) -> Lesson:
    wrong = [answer.said.strip()[:MAX_CHARACTERS] for answer in answers if not answer.is_right]
    instead = Counter(said for said in wrong if said not in ("", "unknown")).most_common(MAX_CONFUSIONS)
    record = {"right": len(answers) - len(wrong), "wrong": len(wrong)}
    return lesson.model_copy(update=record | {"mistaken_for": tuple(said for said, _ in instead)})


def _bounded(lessons: list[Lesson]) -> list[Lesson]:
    """Those with the most cases, and then the most mistakes, in the order of the alphabet."""
    kept = sorted(lessons, key=lambda lesson: (-len(lesson.cases), -lesson.wrong))[:MAX_LESSONS]
    return sorted(kept, key=lambda lesson: lesson.diagnosis.casefold())
