"""Learning from graded runs, and using what was learnt."""

import json
import shutil

import pytest
import yaml
from model_server import Answer, conclusion, opinion
from ward_library import DIVER, KEEPER, SKIER, SMELTER, WELDER, WELDER_RETOLD, cited

from expert_router import Case, ExpertRouter, InputError, LimitError, ModelError, learn
from expert_router.protocols import Hypothesis, Opinion, Profile


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return ExpertRouter().run(
        [WELDER, DIVER, SKIER], tmp_path_factory.mktemp("graded") / "run", progress=False
    )


@pytest.fixture
def lessons(graded, tmp_path):
    return learn(graded, out=tmp_path / "lessons")


def written(folder):
    """By diagnosis and expert."""
    return {
        (lesson["diagnosis"], path.stem): lesson
        for path in folder.glob("*.yaml")
        for lesson in yaml.safe_load(path.read_text("utf-8"))
    }


def lesson_on(diagnosis, folder):
    return next(lesson for (name, _), lesson in written(folder).items() if name == diagnosis)


def test_counting_notes_the_cues_and_the_confusion(graded, lessons):
    lesson = lesson_on("Zinc fume fever", lessons)

    assert (lesson["wrong"], lesson["from"]) == (1, ["welder"])
    assert lesson["mistaken_for"] == [graded.results[0].diagnosis]
    assert any("metallic taste" in cue for cue in lesson["cues"])
    assert not any("antibiotic" in cue or "47" in cue for cue in lesson["cues"])
    assert "ducting" not in (lessons / "lessons.json").read_text()


def test_wordings_of_one_diagnosis_make_one_lesson_without_the_form_or_a_lost_denial(tmp_path):
    form = "Allergies checked and pressure areas inspected by the nurse. "
    told = {
        "DVT": "A non-compressible popliteal vein.",
        "Deep vein thrombosis": "A swollen calf after a flight.",
        "Gout": "A hot toe.",
        "Unknown": "Dizziness.",
    }
    cases = [Case(id=name, reference=name, stages=[form + text]) for name, text in told.items()]

    folder = learn(ExpertRouter().run(cases, tmp_path / "run", progress=False), out=tmp_path / "lessons")

    assert {name for name, _ in written(folder)} == {"Deep vein thrombosis", "Gout"}
    cues = lesson_on("Deep vein thrombosis", folder)["cues"]
    assert "non-compressible popliteal vein" in cues
    assert not any("allerg" in cue.lower() or "nurse" in cue for cue in cues)


def test_a_lesson_helps_on_another_patient_and_never_on_its_own_case_or_twin(lessons):
    router = ExpertRouter(lessons=lessons)
    other = Case(id="b", stages=["Aged 29: chills, aching limbs and a sweet metallic taste after welding."])

    assert "Zinc fume fever" in [entry.name for entry in router.diagnose(other).differential]
    for case, reason in ((WELDER, "same case"), (WELDER_RETOLD, "twin")):
        result = router.diagnose(case)
        assert list(result.withheld.values()) == [reason]
        assert not cited(result) & result.withheld.keys()
        assert "Zinc" not in result.model_dump_json(exclude={"reference"})


def test_a_model_expert_is_told_only_its_own_lessons_that_bear_on_the_case(panel, server, tmp_path):
    (tmp_path / "pulmonology.yaml").write_text(
        "- diagnosis: Psittacosis\n  cues: [aviary, cockatiel]\n  advice: Ask about every bird.\n"
        "- diagnosis: Asbestosis\n  cues: [shipyard, lagging, pleural plaques]\n"
    )

    panel(lessons=tmp_path, strategy="dense").diagnose(KEEPER)
    assert [r.role.split()[0] for r in server.requests if "Ask about every bird." in r.prompt] == [
        "respiratory"
    ]
    panel(lessons=tmp_path, strategy="single").diagnose(KEEPER)

    assert "Ask about every bird." in server.requests[-1].prompt
    assert not any("Asbestosis" in request.prompt for request in server.requests)


def test_an_own_expert_has_its_lessons_through_the_context(tmp_path):
    class Vet:
        profile = Profile(id="vet", field="diseases from animals")

        async def consult(self, brief, context):
            told = " ".join(context.lessons(brief.evidence))
            return Opinion(hypotheses=(Hypothesis(name="Psittacosis", probability=0.5),), reasoning=told)

    (tmp_path / "vet.yaml").write_text("- diagnosis: Psittacosis\n  advice: A cockatiel in an aviary.\n")

    [stage] = ExpertRouter(experts=[Vet()], lessons=tmp_path, strategy="dense").diagnose(KEEPER).stages

    assert [o.reasoning for o in stage.opinions if o.expert == "vet"] == [
        "Psittacosis. A cockatiel in an aviary."
    ]


def test_lessons_for_nobody_on_the_panel_are_warned_of(tmp_path):
    (tmp_path / "cardiolgy.yaml").write_text("- diagnosis: Gout\n  cues: toe\n")

    with pytest.warns(UserWarning, match="'cardiolgy'"):
        ExpertRouter(lessons=tmp_path)


def test_each_model_expert_keeps_its_own_record(panel, server, tmp_path):
    def respond(request):
        said = "Frostbite" if request.role == "chair" or request.role.startswith("derm") else "Gout"
        return conclusion(said) if request.role == "chair" else opinion(said)

    server.respond = respond
    run = panel(strategy="dense").run([SKIER], tmp_path / "run", progress=False)

    found = written(learn(run, [run.path], out=tmp_path / "lessons"))

    assert found["Frostbite", "dermatology"].keys() == {"diagnosis", "right", "cues", "from"}
    assert (found["Frostbite", "neurology"]["wrong"], found["Frostbite", "neurology"]["mistaken_for"]) == (
        1,
        ["Gout"],
    )


def test_a_run_holds_a_snapshot_that_an_edit_changes_and_a_comment_does_not(lessons, tmp_path):
    router, file = ExpertRouter(lessons=lessons), next(lessons.glob("*.yaml"))
    before = router.run([SMELTER], tmp_path / "run", progress=False).info.versions["lessons"]
    file.write_text(file.read_text() + "\n# Read on Friday.\n")
    moved = shutil.copytree(lessons, tmp_path / "moved")
    assert (
        ExpertRouter(lessons=moved).run([SMELTER], tmp_path / "run", progress=False).info.versions["lessons"]
        == before
    )

    file.write_text(file.read_text() + "- diagnosis: Gout\n  cues: [big toe]\n")

    assert router.run([SMELTER, KEEPER], tmp_path / "run", progress=False).info.versions["lessons"] == before
    with pytest.raises(InputError, match="lessons was"):
        ExpertRouter(lessons=lessons).run([SMELTER], tmp_path / "run", progress=False)


def test_a_model_sums_up_each_diagnosis_once_and_repeats_are_pruned(graded, server, tmp_path):
    notes = [
        "The skin is waxy and numb after cold.",
        "After cold the skin is numb and waxy.",
        *(
            f"Ask about {thing}."
            for thing in ["altitude", "alcohol", "wet socks", "diabetes", "smoking", "wind"]
        ),
    ]
    server.respond = lambda request: {"general": notes, "rare": ["Blood fills the blisters."], "pitfalls": []}
    settings = {"model": "openai/scripted", "api_base": server.url}

    with pytest.raises(LimitError):
        learn(graded, out=tmp_path / "lessons", **settings, limits={"max_calls": 1})
    advice = lesson_on("Frostbite", learn(graded, out=tmp_path / "lessons", **settings))["advice"]

    assert len(server.requests) == 3
    assert any("mistaken for" in r.prompt and "galvanised" in r.prompt for r in server.requests)
    assert (len(advice), advice[0], advice[-1]) == (7, notes[0], "Less often: Blood fills the blisters.")
    assert notes[1] not in advice


def test_a_diagnosis_that_the_model_fails_on_keeps_its_counts(graded, server, tmp_path):
    good, settings = (
        {"general": ["A note."], "rare": [], "pitfalls": []},
        {"model": "openai/x", "api_base": server.url},
    )
    server.respond = lambda request: Answer("I cannot.")
    with pytest.raises(ModelError, match="summed up no diagnosis"):
        learn(graded, out=tmp_path / "lessons", **settings)

    server.respond = lambda request: Answer("I cannot.") if "Frostbite" in request.prompt else good
    with pytest.warns(UserWarning, match="'Frostbite' have counts and no advice"):
        folder = learn(graded, out=tmp_path / "lessons", **settings)

    assert "advice" not in lesson_on("Frostbite", folder)
    assert lesson_on("Zinc fume fever", folder)["advice"] == ["A note."]


def test_lessons_are_never_written_over_and_need_references(graded, lessons, tmp_path):
    with pytest.raises(InputError, match="not empty"):
        learn(graded, out=lessons)
    ungraded = ExpertRouter().run([Case(id="a", stages=["A cough."])], tmp_path / "run", progress=False)
    with pytest.raises(InputError, match="nothing to learn from"):
        learn(ungraded, out=tmp_path / "more")
    assert not (tmp_path / "more").exists()


@pytest.mark.parametrize("name", ["No", "1.50", "a: [b], #c", "'", "* x\ny", "- é & ü"])
def test_any_name_is_read_back_as_it_was_written(name, tmp_path):
    run = ExpertRouter().run([SKIER.model_copy(update={"id": name})], tmp_path / "run", progress=False)

    folder = learn(run, out=tmp_path / "lessons")

    assert lesson_on("Frostbite", folder)["from"] == [name]
    assert list(ExpertRouter(lessons=folder).diagnose(SKIER).withheld.values()) == ["twin"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- diagnosis: Gout\n  cues: toe\n- diagnosis: Gout\n  cue: toe\n", "line 3: .* no key 'cue'"),
        ("- diagnosis: Gout\n", "line 1: a lesson needs cues or advice"),
        ("- Gout is painful\n", "should begin with '- diagnosis:'"),
        ("- diagnosis: Gout\n  cues: toe\n  from: [gone]\n", "does not have the case 'gone'"),
        ("# Nothing yet\n", "holds no lessons"),
    ],
)
def test_a_bad_edit_is_refused_with_its_line(tmp_path, text, cause):
    (tmp_path / "orthopedics.yaml").write_text(text)

    with pytest.raises(InputError, match=cause):
        ExpertRouter(lessons=tmp_path)


def test_a_newer_or_damaged_record_of_cases_is_refused(lessons):
    file = lessons / "lessons.json"
    content = json.loads(file.read_text())
    for text, cause in (
        (json.dumps(content | {"format": 2}), "Upgrade"),
        (file.read_text()[:-40], "damaged"),
    ):
        file.write_text(text)
        with pytest.raises(InputError, match=cause):
            ExpertRouter(lessons=lessons)


def test_the_command_learns(command, graded, tmp_path):
    done = command("learn", graded.path, "--out", "lessons")

    assert (done.returncode, done.stdout) == (0, "")
    assert "Lessons: 3." in done.stderr
    assert len(written(tmp_path / "lessons")) == 3
