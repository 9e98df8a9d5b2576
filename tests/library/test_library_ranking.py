"""What a library does to the ranker, the router and a run."""

import json
import math
import pickle

import pytest
from ward_library import (
    CASTER,
    DIVER,
    DOCUMENTS,
    KEEPER,
    SKIER,
    SMELTER,
    SOLVED,
    WELDER,
    cited,
    hypotheses,
    save_documents,
)

from expert_router import Case, ExpertRouter, InputError, load_run, run_study
from expert_router.knowledge.ranker.ranking import shipped_weights
from expert_router.memory.library import view


def ward_cases():
    stories = {
        "Off legs": [
            "cannot stand since a fall at home",
            "found on the floor, unable to stand",
            "unsteady, falls",
        ],
        "Blocked catheter": [
            "bypassing catheter",
            "catheter is not draining",
            "suprapubic ache, empty leg bag",
        ],
    }
    return [
        Case(id=f"{name} {n}", reference=name, stages=[f"Aged {70 + n}: {story}."])
        for name, own in stories.items()
        for n, story in enumerate(own)
    ]


def test_a_document_lifts_its_disease_and_is_cited(tmp_path):
    result = ExpertRouter(library=[save_documents(tmp_path / "notes.jsonl")]).diagnose(KEEPER)

    [citation] = hypotheses(result)[result.diagnosis.lower()].citations
    assert (citation.id, citation.title) == ("notes:1", "Psittacosis")
    assert ExpertRouter().diagnose(KEEPER).diagnosis != result.diagnosis


def test_the_router_wakes_the_owner_of_what_the_library_suggests(tmp_path):
    def score(router):
        [routing] = router.diagnose(KEEPER).stages[0].routing
        return next(s.parts["knowledge"] for s in routing.scores if s.expert == "infectious_disease")

    assert score(ExpertRouter(library=save_documents(tmp_path / "notes.jsonl"))) > score(ExpertRouter())


def test_a_solved_case_can_bring_a_diagnosis_that_no_ontology_has():
    result = ExpertRouter(library=[SMELTER, DIVER, SKIER]).diagnose(CASTER)

    assert result.diagnosis == "Zinc fume fever"
    assert [c.id for c in hypotheses(result)["zinc fume fever"].citations] == ["cases:smelter"]


def test_a_wards_recurring_diagnoses_lead_in_its_own_words():
    result = ExpertRouter(library=ward_cases()).diagnose(
        Case(id="new", stages=["Aged 88: her leg bag is not draining."])
    )

    assert result.diagnosis == "Blocked catheter"
    assert "library" in " ".join(result.stages[0].routing[0].reasons.values())


def test_an_answer_that_is_no_diagnosis_is_never_put_forward():
    asked = SMELTER.model_copy(update={"reference": "Wear a respirator", "flags": ("not_a_diagnosis",)})

    assert "wear a respirator" not in hypotheses(ExpertRouter(library=[asked, DIVER]).diagnose(CASTER))


def test_a_small_library_on_other_things_leaves_the_answers_alone(examples, tmp_path):
    aided, alone = ExpertRouter(library=[SOLVED, save_documents(tmp_path / "notes.jsonl")]), ExpertRouter()

    assert [aided.diagnose(case).diagnosis for case in examples] == [
        alone.diagnose(case).diagnosis for case in examples
    ]


def test_what_the_patient_denies_is_not_looked_up(tmp_path):
    case = Case(
        id="a", stages=["A 61-year-old man has jaundice. He denies any aviary, lorikeet or cockatiel."]
    )

    assert not cited(ExpertRouter(library=save_documents(tmp_path / "notes.jsonl")).diagnose(case))


def test_it_is_indexed_once_and_again_when_it_changes(tmp_path, caplog):
    def indexings(name, text):
        caplog.clear()
        ExpertRouter(library=save_documents(tmp_path / f"{name}.jsonl", DOCUMENTS | {"Cholera": text}))
        return caplog.text.count("Compiling the library index")

    first = f"Rice-water stools. {tmp_path} {tmp_path.stat().st_mtime_ns}"
    assert [indexings("a", first), indexings("a", first), indexings("a", first + " More.")] == [1, 0, 1]


def test_a_run_is_not_resumed_with_another_library_but_is_with_a_moved_one(tmp_path):
    (tmp_path / "moved").mkdir()
    here, there = (save_documents(folder / "notes.jsonl") for folder in (tmp_path, tmp_path / "moved"))
    ExpertRouter(library=here).run([KEEPER], tmp_path / "run", progress=False)
    assert (
        len(ExpertRouter(library=there).run([KEEPER, DIVER], tmp_path / "run", progress=False).results) == 2
    )

    save_documents(here, DOCUMENTS | {"Gout": "Changed."})
    for router in (ExpertRouter(library=here), ExpertRouter()):
        with pytest.raises(InputError, match="library was 'notes, 3 documents"):
            router.run([KEEPER], tmp_path / "run", progress=False)


def test_the_command_says_how_many_were_withheld(command_here, tmp_path):
    (tmp_path / "ward.jsonl").write_text("\n".join(case.model_dump_json() for case in SOLVED))

    done = command_here("run", "ward.jsonl", "--library", "ward.jsonl", "--out", "run")

    assert done.returncode == 0, done.stderr
    assert "withheld" in done.stdout.lower()
    assert [r.withheld for r in load_run(tmp_path / "run").results] == [
        {f"ward:{case.id}": "same case"} for case in SOLVED
    ]


def test_a_study_varies_the_library_with_paths_from_its_own_folder(tmp_path):
    save_documents(tmp_path / "notes.jsonl")
    (tmp_path / "cases.jsonl").write_text(KEEPER.model_dump_json())
    (tmp_path / "study.toml").write_text('cases = ["cases.jsonl"]\n[grid]\nlibrary = [[], ["notes.jsonl"]]\n')

    run_study(tmp_path / "study.toml", tmp_path / "study", progress=False)

    infos = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("study/*/*/run.json"))]
    assert sorted("library" in info["versions"] for info in infos) == [False, True]
    assert "library=notes" in (tmp_path / "study" / "table.csv").read_text()


def test_a_router_with_a_library_can_be_pickled_and_holds_a_consultation(tmp_path):
    router = pickle.loads(pickle.dumps(ExpertRouter(library=SOLVED)))
    live = router.consultation(tmp_path / "live.sqlite")

    live.add(*WELDER.stages[0].evidence)

    assert cited(live.conclude()) & {"cases:smelter", "cases:welder"} == {"cases:smelter"}


def test_leads_for_a_model_come_from_the_library_too(panel, server):
    case = Case(id="new", stages=["Aged 88: her catheter is not draining."])

    panel(library=ward_cases(), leads=True, top_k=1).diagnose(case)

    assert "Blocked catheter" in server.requests[-1].prompt.partition("Leads from")[2]


def test_a_narrow_win_does_not_displace_the_knowledge_bases_leader(tmp_path, monkeypatch):
    story = "Cramps, salt craving, hypokalemia, hypomagnesemia, hypocalciuria and metabolic alkalosis."
    case = Case(id="a", stages=[f"A 17-year-old girl was seen in clinic after her examinations. {story}"])
    library = save_documents(tmp_path / "notes.jsonl", {"Bartter syndrome": f"{story} {DOCUMENTS['Gout']}"})
    alone = {entry.name: entry.probability for entry in ExpertRouter().diagnose(case).differential}
    level = math.log(alone["Gitelman syndrome"] / alone["Bartter syndrome"]) / shipped_weights().power

    def leader(lift):
        monkeypatch.setattr(view, "support_weights", lambda: {"document retrieved": lift})
        return ExpertRouter(library=library).diagnose(case).diagnosis

    assert [leader(level + more) for more in (0.5, 2)] == ["Gitelman syndrome", "Bartter syndrome"]
