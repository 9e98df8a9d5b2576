"""Made-up solved cases and documents, written for these tests."""

import json

from expert_router import Case

WELDER = Case(
    id="welder",
    patient="p1",
    reference="Zinc fume fever",
    stages=[
        "A 47-year-old welder has chills, a sweet metallic taste and aching limbs on Monday evening, six "
        "hours after cutting galvanised ducting in an unventilated shed. He wore no respirator.",
        "Temperature 38.9, pulse 104, blood pressure 132/84. The chest is clear. White cells are 14.2. "
        "He recovers by the morning without antibiotics.",
    ],
)
WELDER_RETOLD = Case(
    id="retold",
    reference="Zinc fume fever",
    stages=[
        "Man, aged 47, works as a welder. Cut galvanised ducting without a respirator, in a shed that was "
        "unventilated. That Monday evening: aching limbs, chills, metallic taste. T 38.9, BP 132/84, HR 104."
    ],
)
SMELTER = Case(
    id="smelter",
    patient="p2",
    reference="Zinc fume fever",
    stages=[
        "A 23-year-old apprentice at a brass foundry poured molten alloy all afternoon and brazed galvanised "
        "steel. By night she was shivering and thirsty, with a metallic taste, a dry throat and a headache. "
        "Her colleagues call it the shakes, and say that it fades as weeks go on. A radiograph was normal."
    ],
)
CASTER = Case(
    id="caster", stages=["A 52-year-old has the shakes on nights after pouring molten brass at the foundry."]
)
DIVER = Case(
    id="diver",
    reference="Decompression sickness",
    stages=["A 35-year-old diver has deep shoulder pain, itching and a marbled rash after a rapid ascent."],
)
SKIER = Case(
    id="skier",
    reference="Frostbite",
    stages=["A 58-year-old skier has waxy, numb fingertips with blisters after a night in a snow hole."],
)
SOLVED = [WELDER, SMELTER, DIVER, SKIER]

KEEPER = Case(
    id="keeper",
    reference="Psittacosis",
    stages=["A 61-year-old aviary keeper is unwell after hosing down the lorikeet and cockatiel enclosure."],
)
DOCUMENTS = {
    "Psittacosis": "Caught in an aviary or pet shop from a lorikeet, cockatiel or budgerigar. A keeper who "
    "cleans an enclosure by hosing breathes in dried droppings, and gets a dry cough and a severe headache.",
    "Gout": "A hot, swollen big toe wakes the patient at night, often after beer or seafood.",
    "Scabies": "Itching is worst at night, with burrows between the fingers, and the household itches too.",
}


def save_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def save_documents(path, documents=DOCUMENTS):
    return save_lines(path, ({"title": title, "text": text} for title, text in documents.items()))


def hypotheses(result):
    """By name, from the last stage."""
    return {held.name.lower(): held for opinion in result.stages[-1].opinions for held in opinion.hypotheses}


def cited(result):
    opinions = (opinion for stage in result.stages for opinion in stage.opinions)
    return {citation.id for opinion in opinions for held in opinion.hypotheses for citation in held.citations}
