import pytest

from expert_router import Evidence
from expert_router.experts.profile import load_profiles
from expert_router.experts.roster import Roster
from expert_router.knowledge.cache import compiled
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.knowledge.reading.lexicon import wordings
from expert_router.knowledge.reading.measurements import common_measurements


@pytest.fixture(scope="module")
def knowledge():
    return load_knowledge(Sources.packaged())


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        ("He has seizures and diarrhoea.", {"Seizure", "Diarrhea"}, set()),
        ("No fever, cough or headache, but he has vertigo.", {"Vertigo"}, {"Fever", "Cough", "Headache"}),
        ("She denies nausea and has a tremor.", {"Tremor"}, {"Nausea"}),
        ("Jaundice was absent.", set(), {"Jaundice"}),
        ("Fever: no", set(), {"Fever"}),
        ("Ascites cannot be excluded.", {"Ascites"}, set()),
        ("No improvement in the cough.", {"Cough"}, set()),
        ("His mother has scoliosis. He has a cough.", {"Cough"}, set()),
        ("There is scoliosis in his sister.", set(), set()),
        ("His mother reports a cough.", {"Cough"}, set()),
        ("The liver was clearly enlarged.", {"Hepatomegaly"}, set()),
        (
            "Urinary calcium is low and bicarbonate is high.",
            {"Hypocalciuria", "Elevated serum bicarbonate concentration"},
            set(),
        ),
        ("The 24-hour urinary copper is high.", {"Increased urinary copper concentration"}, set()),
        ("He was cyanotic.", {"Cyanosis"}, set()),
        ("Potassium 2.4 mmol/L, sodium 140 mmol/L.", {"Hypokalemia"}, set()),
        ("Platelets 45,000/mm3. Temperature 102.2°F.", {"Thrombocytopenia", "Fever"}, set()),
        ("Urine sodium 20 mmol/L.", set(), set()),
        ("A 2-month-old boy with a heart rate of 140.", set(), set()),
        ("A 60-year-old man with a heart rate of 140.", {"Tachycardia"}, set()),
    ],
)
def test_findings_with_negation_and_family_context(knowledge, text, present, absent):
    reading, labels = knowledge.read([text]), knowledge.ontology.labels

    assert {labels[finding] for finding in reading.present} == present
    assert {labels[finding] for finding in reading.absent} == absent


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Sequencing found a heterozygous SCN5A variant.", True),
        ("No variant in SCN5A was found.", False),
        ("SCN5A is large.", False),
    ],
)
def test_a_gene_counts_only_beside_a_reported_variant(knowledge, text, found):
    genes = [mention for _, mention in knowledge.read([text]).mentions("gene") if mention.status]

    assert bool(genes) == found


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Hansen's disease", "Leprosy", True),
        ("Primary biliary cholangitis (PBC)", "primary biliary cholangitis", True),
        ("Usher syndrome type II", "Usher syndrome type 2", True),
        ("Usher syndrome (type 1)", "Usher syndrome (type 2)", False),
        ("Usher syndrome", "Usher syndrome type 2", False),
        ("Made-up malady", "made up Malady.", True),
    ],
)
def test_exact_concept(knowledge, one, other, same):
    assert knowledge.ontology.same_concept(one, other) == same


def test_every_measurement_and_wording_stands_for_a_known_finding(knowledge):
    named = {name for one in common_measurements().values() for name in (one.low, one.high) if name}
    named |= {*wordings()["findings"], *wordings()["denying"].values()}

    assert [name for name in named if not knowledge.ontology.findings.of(name)] == []


@pytest.mark.parametrize(
    ("texts", "age", "female"),
    [
        (["Age: 54", "Sex: F"], 54, True),
        (["Age: 41 years\nSex: male."], 41, False),
        (["Age: 2 years 3 months. Sex: female."], 2.25, True),
        (["Sex: F Age: 18 months"], 1.5, True),
        (["Age (months): 6\nGender: M"], 0.5, False),
        (["Age/Sex: 54/M"], 54, False),
        (["Cough. " * 200 + "His mother says she is worried.", "Age: 7", "Sex: M"], 7, False),
        (["54M with chest pain."], 54, False),
        (["HPI: 54 F c/o cough"], 54, True),
        (["54 y/o F with cough"], 54, True),
        (["A 54yo M presents."], 54, False),
        (["54yoF, cough"], 54, True),
        (["A woman aged 63 has a cough."], 63, True),
        (["A twenty-three-year-old man."], 23, False),
        (["A 6-month-old girl."], 0.5, True),
        (["A 2 year 6 month old boy."], 2.5, False),
        (["A newborn boy, born to a 30-year-old mother."], 0, False),
        (["Gestational age: 38 weeks. Maternal age: 35. Bone age: 7 years."], None, None),
        (["Temp 101F. A 16F catheter was placed. Cough for 3 days."], None, None),
    ],
)
def test_age_and_sex_reach_the_ranker(knowledge, texts, age, female):
    reading = knowledge.assess([Evidence(text=text) for text in texts]).reading

    assert (reading.age, reading.female) == (age, female)


def test_every_disease_belongs_to_an_expert(knowledge):
    roster = Roster(load_profiles(), knowledge)

    assert len(roster.ids) == 17
    assert roster.owners.any(axis=0).all()


def test_the_cache_is_compiled_once_and_again_when_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPERT_ROUTER_CACHE", str(tmp_path))
    builds = []

    def load(source):
        return compiled("part", [source], lambda: builds.append(source) or {"words": [source]})

    assert load("a") == load("a") == {"words": ["a"]}
    next(tmp_path.rglob("*.npz")).write_bytes(b"PK half a file")
    assert (load("a"), load("b")) == ({"words": ["a"]}, {"words": ["b"]})
    assert builds == ["a", "a", "b"]
