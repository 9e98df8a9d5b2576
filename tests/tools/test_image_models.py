"""Classify, describe, locate and segment, through real transformers models."""

import asyncio
import json
import random
import shutil
import sys
import threading

import image_parts
import numpy as np
import pytest
from image_parts import call, classifier, knowledge, pixels_of, saved, scope_of, tool
from pydicom.data import get_testdata_file

from expert_router import Evidence
from expert_router.core.errors import InputError
from expert_router.tools.images import image_tools
from expert_router.tools.images.wording import OutputWording
from expert_router.tools.tool import ToolError

MULTI_LABEL = {"problem_type": "multi_label_classification"}


@pytest.fixture
def film(tmp_path):
    """Twice as wide as it is high, and bright in its upper right quarter."""
    pixels = np.zeros((64, 128), np.uint8)
    pixels[:32, 64:] = 255
    return saved(tmp_path / "film.png", pixels)


def read(text):
    """The findings that the knowledge base takes as present, and as absent."""
    reading, labels = knowledge().assess([Evidence(text=text)]).reading, knowledge().ontology.labels
    return tuple(
        {labels[finding].lower() for finding in found} for found in (reading.present, reading.absent)
    )


def test_rival_labels_share_the_score(tmp_path, film):
    model = classifier(tmp_path / "private" / "reader", {"cat": 0, "dog": np.log(9)})

    assert call(tool("classify", classify=model), film).text.splitlines() == [
        "Unchecked guess of the image model reader for E1.",
        "Likely: dog (score 0.90).",
        "Unlikely: cat (score 0.10).",
    ]


def test_a_narrow_lead_over_a_rival_is_uncertain(tmp_path, film):
    logits = {"cat": 0, "dog": 0.3}
    rivals, apart = (
        classifier(tmp_path / "rivals", logits),
        classifier(tmp_path / "apart", logits, **MULTI_LABEL),
    )

    assert "Uncertain: dog (score 0.57)" in call(tool("classify", classify=rivals), film).text
    assert "Likely: dog (score 0.57)" in call(tool("classify", classify=apart), film).text


@pytest.mark.parametrize("kept", [2, -8])
def test_weights_that_are_cut_short_are_refused_at_the_start(tmp_path, kept):
    model = classifier(tmp_path / "cut", {"cat": 0, "dog": 1})
    weights = tmp_path / "cut" / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:kept])

    with pytest.raises(InputError, match="cut short or damaged"):
        tool("classify", classify=model)


def test_each_of_several_findings_is_read_by_its_own_score(tmp_path, film):
    logits = {"Pleural_Effusion": 2, "Cardiomegaly": 3, "Atelectasis": -0.5, "Pneumothorax": -3.5}
    model = classifier(tmp_path / "chest-pneumonia", logits, **MULTI_LABEL)

    text = call(tool("classify", classify=model), film).text

    assert read(text) == ({"pleural effusion", "cardiomegaly"}, {"pneumothorax"})
    assert "ChestPneumonia" in text
    assert "Atelectasis (score 0.38)" in text


def test_a_greyscale_model_with_one_output(tmp_path, film):
    model = classifier(tmp_path / "grey", {"Pneumothorax": -3.5}, channels=1)

    assert "Unlikely: Pneumothorax (score 0.03)" in call(tool("classify", classify=model), film).text


def test_no_name_and_no_low_score_is_read_as_a_finding():
    chance, wording = random.Random(0), OutputWording(knowledge())
    for _ in range(100):
        first, second = chance.sample(knowledge().ontology.labels, 2)
        label = (
            chance.choice(["", "no "])
            + first
            + chance.choice([", ", "; ", ". ", " but ", "\n", "_"])
            + second
        )
        lines = [wording.mark(first.replace(" ", "-"), "E1"), wording.scored(label, chance.uniform(0, 0.49))]

        assert read("\n".join(lines))[0] == set(), lines


def test_a_zero_shot_model_scores_the_experts_captions(tmp_path, film):
    classify = tool("classify", classify=image_parts.caption_matcher(tmp_path / "clip"))
    captions = ["pneumothorax <end>", "what " * 19 + "<end>"]

    text = call(classify, film, labels=captions).text

    assert text == call(classify, film, labels=captions[::-1]).text
    assert text.count("Likely: ") == 1
    assert not classify.gives_evidence


def test_a_question_is_answered_and_a_long_description_is_cut(tmp_path, film, monkeypatch):
    monkeypatch.setattr("expert_router.tools.images.describe.MAX_TOKENS", 3)
    describe = tool("describe", describe=image_parts.answerer(tmp_path / "seer"))

    answer = call(describe, film, question="what").text

    assert answer == "Unchecked guess of the image model seer for E1.\npneumothorax"
    assert read(answer) == ({"pneumothorax"}, set())
    assert call(describe, film).text.endswith("describe describe describe\n(Truncated.)")
    with pytest.raises(ToolError, match="The image model seer failed"):
        call(describe, film, question="<image> what")


def test_a_captioner_takes_no_question(tmp_path, film):
    describe = tool("describe", describe=image_parts.captioner(tmp_path / "writer"))

    assert call(describe, film).text.splitlines()[1:] == ["pneumothorax"]
    assert "question" not in describe.arguments.model_fields


def test_a_detectors_boxes_are_drawn_and_can_be_cropped(tmp_path, film):
    output = call(tool("locate", locate=image_parts.detector(tmp_path / "a", "Pneumothorax", 2)), film)

    assert "Found: Pneumothorax (score 0.88). Box [0.50, 0.00, 1.00, 0.50], drawnRed." in output.text
    assert read(output.text) == ({"pneumothorax"}, set())
    assert pixels_of(output.picture)[64, 257].tolist() == [0, 255, 255]
    assert "from 255 to 255" in call(tool("crop"), film, left=0.5, top=0, right=1, bottom=0.5).text


def test_a_doubtful_box_is_left_out(tmp_path, film):
    output = call(tool("locate", locate=image_parts.detector(tmp_path / "a", "Pneumothorax", -1)), film)

    assert "no box" in output.text
    assert read(output.text) == (set(), set())


def test_a_zero_shot_detector_takes_a_phrase(tmp_path, film):
    locate = tool("locate", locate=image_parts.phrase_detector(tmp_path / "owl"))

    text = call(locate, film, phrase="pneumothorax" + " what" * 17).text

    assert text.count("Found: pneumothorax") == 10
    assert "Another 6 boxes" in text
    assert not locate.gives_evidence


@pytest.mark.parametrize("labels", [["background", "pleural_effusion"], ["pleural_effusion"]])
def test_a_segment_has_its_area_and_its_overlay(tmp_path, film, labels):
    segment = tool("segment", segment=image_parts.segmenter(tmp_path / "a", labels))

    output = call(segment, film)

    [_, line] = output.text.splitlines()
    assert (
        line
        == "Found: pleural effusion. It covers 25.0% of the image. Box [0.50, 0.00, 1.00, 0.50], drawnRed."
    )
    assert read(output.text) == ({"pleural effusion"}, set())
    assert pixels_of(output.picture)[[64, 200], 400].tolist() == [[255, 165, 165], [0, 0, 0]]
    assert "no region" in call(segment, saved(tmp_path / "dark.png", np.zeros((8, 8), np.uint8))).text


def test_many_cases_at_once_get_their_own_answers_off_the_event_loop(tmp_path):
    from torch.nn.modules.module import register_module_forward_hook

    classify = tool("classify", classify=image_parts.random_classifier(tmp_path / "a"))
    noise = np.random.default_rng(0).integers(0, 256, (12, 4, 4), dtype=np.uint8)
    files = [saved(tmp_path / f"{n}.png", pixels) for n, pixels in enumerate(noise)]
    threads = set()

    async def together():
        return await asyncio.gather(
            *(classify.run(classify.arguments(image="E1"), scope_of(f)) for f in files)
        )

    with register_module_forward_hook(lambda *_: threads.add(threading.current_thread())):
        outputs = asyncio.run(together())

    assert outputs == [call(classify, file) for file in files]
    assert len(set(outputs)) > 6
    assert len(threads) == 1
    assert threading.current_thread() not in threads


def test_a_models_identity_follows_its_files_and_not_its_place(tmp_path, film):
    model = classifier(tmp_path / "a", {"cat": 0, "dog": 3})
    before = tool("classify", classify=model)
    assert "Likely: dog" in call(before, film).text
    assert tool("classify", classify=shutil.copytree(model, tmp_path / "b" / "a")).identity == before.identity

    after = tool("classify", classify=classifier(model, {"cat": 3, "dog": 0}))

    assert after.identity != before.identity
    assert "Likely: cat" in call(after, film).text
    assert str(tmp_path) not in after.identity + after.description


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clasify": "a/b"}, "no setting 'clasify'"),
        ({"": "a/b"}, "images.JOB=MODEL"),
        ({"classify": " "}, "needs a model"),
        ({"classify": "./missing"}, "is not a folder"),
        ({"classify": "."}, "cannot be used"),
    ],
)
def test_bad_options_are_refused(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        image_tools(options, knowledge())


def test_a_model_of_the_wrong_kind_is_refused(tmp_path):
    model = classifier(tmp_path / "a", {"cat": 0, "dog": 3})
    for job in ("describe", "locate", "segment"):
        with pytest.raises(InputError, match=f"cannot {job}.*ViTForImageClassification"):
            tool(job, **{job: model})
    with pytest.raises(InputError, match="it is a ViTModel"):
        tool("classify", classify=image_parts.backbone(tmp_path / "b"))
    with pytest.raises(InputError, match="regression"):
        tool("classify", classify=classifier(tmp_path / "c", {"age": 40}, problem_type="regression"))


def test_a_head_that_was_not_saved_gives_no_random_answer(tmp_path, film):
    model = classifier(tmp_path / "a", {"cat": 0, "dog": 3})
    shutil.copy(image_parts.backbone(tmp_path / "b") / "model.safetensors", model)

    with pytest.raises(ToolError, match="lacks weights, such as classifier"):
        call(tool("classify", classify=model), film)


def test_pickled_weights_are_refused(tmp_path):
    model = classifier(tmp_path / "a", {"cat": 0, "dog": 3})
    (model / "model.safetensors").rename(model / "pytorch_model.bin")
    with pytest.raises(InputError, match="safetensors"):
        tool("classify", classify=model)

    (model / "model.safetensors.index.json").write_text('{"weight_map": {"a": "pytorch_model.bin"}}')
    with pytest.raises(InputError, match="safetensors"):
        tool("classify", classify=model)


def test_a_models_own_code_is_not_run(tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "config.json").write_text(
        json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.C"}})
    )

    with pytest.raises(InputError, match="no code of its own"):
        tool("classify", classify=tmp_path)

    assert not (tmp_path / "ran").exists()


def test_a_missing_package_is_named_before_any_case(tmp_path, monkeypatch):
    model = classifier(tmp_path / "a", {"cat": 0, "dog": 3})
    with monkeypatch.context() as patched, pytest.raises(InputError, match=r"torch.*\[images\]"):
        patched.setitem(sys.modules, "torch", None)
        tool("classify", classify=model)


def test_a_real_dicom_film_reaches_a_real_model(tmp_path):
    import pydicom
    from transformers import pipeline

    film = get_testdata_file("RG1_UNCR.dcm", download=False)
    classify = tool("classify", classify="microsoft/resnet-50")

    text = call(classify, film).text

    # The film is MONOCHROME1, and its own window runs from 0 to 30,000.
    shown = 255 - (pydicom.dcmread(film).pixel_array / 30000 * 255).round().astype(np.uint8)
    [best, *_] = pipeline("image-classification", "microsoft/resnet-50")(
        str(saved(tmp_path / "a.bmp", shown))
    )
    assert text.startswith("Unchecked guess of the image model microsoft/resnet-50 for E1.")
    assert f"{best['label']} (score {best['score']:.2f})" in text.splitlines()[1]
    assert len(classify.identity.partition("@")[2]) == 40
