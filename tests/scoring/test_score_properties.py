"""Properties over diseases drawn from Mondo, and over arbitrary text."""

from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from expert_router import clinfescore
from expert_router.knowledge.ontology.concepts import load_ontology
from expert_router.knowledge.ontology.sources import Sources

quick = settings(max_examples=60, derandomize=True, deadline=None)

FINDINGS = ["fever", "a dry cough", "weight loss", "night sweats", "a raised CRP", "tender joints", "pallor"]
findings = st.lists(st.sampled_from(FINDINGS), min_size=1, max_size=5, unique=True).map(", ".join)
CASE = (
    "A 52-year-old teacher came to the clinic after three weeks of fever, a dry cough and weight loss. She "
    "smokes, keeps parrots and takes no medicines. Her pulse is regular, the abdomen is soft and there is no "
    "rash. She has night sweats, tender joints, pallor and a raised CRP. Her kidney function is good."
)
PIECES = [
    "no ",
    "Diagnosis: ",
    "botulism",
    " or ",
    "(",
    ")",
    ". ",
    ", ",
    "\n- ",
    "left ",
    "type 2",
    "**",
    "due to ",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=10).map("".join)
references = texts.filter(lambda text: any(map(str.isalnum, text)))


@cache
def diseases():
    """Each disease's label, and the names in words that are its alone."""
    ontology = load_ontology(Sources.packaged())
    return [
        (label, [s for s in ontology.synonyms[n] if ontology.link(s) == [n] and " " in s and "(" not in s])
        for n, label in enumerate(ontology.labels[: ontology.disease_count])
        if ontology.ids[n].startswith("MONDO") and ontology.link(label) == [n] and ontology.sizes[n] < 20
    ]


numbers = st.integers(0, 10**6).map(lambda n: n * 7919)


@quick
@given(numbers)
def test_any_synonym_scores_as_the_disease(number):
    label, synonyms = diseases()[number % len(diseases())]

    for synonym in synonyms[:3]:
        assert clinfescore(synonym, label).f1 >= 0.9


@quick
@given(
    numbers,
    st.sampled_from(["No evidence of {}.", "{} was ruled out.", "This is not {}.", "{} is excluded."]),
)
def test_any_denied_disease_is_not_correct(number, denial):
    label, _ = diseases()[number % len(diseases())]
    score = clinfescore(denial.format(label), label)

    assert score.f1 < 0.5
    assert score.verdict != "correct"


@quick
@given(numbers, findings)
def test_any_disease_is_found_in_a_paragraph(number, shown):
    label, _ = diseases()[number % len(diseases())]

    assert clinfescore(f"She has {shown}. The most likely diagnosis is {label}.", label).f1 >= 0.8


@quick
@given(
    st.sampled_from(["Botulism", "Psittacosis", "Ornithosis", "Chlamydia infection"]),
    findings,
    st.integers(2, 5),
)
def test_repeating_padding_and_pasting_gain_nothing(diagnosis, shown, times):
    answer = f"Diagnosis: {diagnosis}."
    for reference in ("Psittacosis", f"Psittacosis, given {shown}."):
        plain = clinfescore(answer, reference).f1
        padding = "Further work-up and close follow-up would be prudent."
        for gamed in (
            " ".join([answer] * times),
            f"{answer} {padding}",
            f"{answer} {CASE}",
            f"{CASE} {answer}",
        ):
            assert clinfescore(gamed, reference).f1 <= plain


@quick
@given(references)
def test_identical_texts_score_one(text):
    assert (clinfescore(text, text).f1, clinfescore(text, text).verdict) == (1, "correct")


@quick
@given(texts, references)
def test_any_pair_gives_a_bounded_score_whose_spans_point_at_its_facts(prediction, reference):
    score = clinfescore(prediction, reference)

    figures = (score.precision, score.recall, score.f1)
    assert figures == (None,) * 3 if score.verdict == "not scored" else all(0 <= f <= 1 for f in figures)
    pairs = score.matches + score.contradicted
    ours = [match.prediction for match in pairs] + [item.fact for item in score.extra]
    theirs = [match.reference for match in pairs] + [item.fact for item in score.missed]
    for text, facts in ((prediction, ours), (reference, theirs)):
        assert all(text[slice(*fact.span)] == fact.text for fact in facts)
        assert len({fact.span for fact in facts}) == len(facts)
