"""The image tools in the hands of a panel."""

import json

import numpy as np
import pytest
from image_parts import classifier, dicom, pixels_of, saved
from model_server import agreeable, calling

from expert_router import Case, ExpertRouter, InputError


def case_of(image, text="A 30-year-old man has chest pain."):
    return Case(id="1", stages=[[{"text": text}, {"modality": "imaging", "image": str(image)}]])


def asking_for(*calls):
    return lambda request: (
        agreeable(request) if request.tool_results or request.role == "chair" else calling(*calls)
    )


@pytest.fixture
def scan(tmp_path):
    pixels = np.full((16, 16), 1084, np.uint16)
    header = {"Modality": "CT", "RescaleSlope": 1, "RescaleIntercept": -1024, "PatientName": "Quixote"}
    return dicom(tmp_path / "sarcoid.dcm", pixels, **header)


def test_a_model_is_shown_what_it_asks_for_and_nothing_of_the_file(panel, server, scan, tmp_path):
    model = classifier(tmp_path / "reader", {"Pneumothorax": 3, "Normal": 0})
    server.respond = asking_for(
        ("image_window", {"image": "E2", "preset": "brain"}),
        ("image_classify", {"image": "E2"}),
        ("image_view", {"image": "E1"}),
    )

    result = panel(tools=["images", f"images.classify={model}"], images=True, strategy="single").diagnose(
        case_of(scan)
    )

    windowed, classified, failed = server.requests[1].tool_results
    assert "Hounsfield units run from 60 to 60" in windowed
    assert "image model reader" in classified
    assert "Likely: Pneumothorax (score 0.95)" in classified
    assert "These have one: E2" in failed
    parts = server.requests[1].body["messages"][-1]["content"]
    assert [pixels_of(part["image_url"]["url"])[0, 0] for part in parts if "image_url" in part] == [191]
    sent = json.dumps([request.body for request in server.requests])
    assert [secret for secret in ("sarcoid", "Quixote", tmp_path.name) if secret in sent] == []
    assert (result.status, result.usage.tool_calls) == ("ok", 3)


def test_knowledge_experts_read_a_models_findings_but_not_its_name(scan, tmp_path):
    def differential(logit):
        logits = {"Pneumothorax": logit, "Cardiomegaly": -4}
        model = classifier(
            tmp_path / str(logit) / "tuberculosis", logits, problem_type="multi_label_classification"
        )
        [stage] = ExpertRouter(tools=[f"images.classify={model}"]).diagnose(case_of(scan)).stages
        assert stage.evidence[-1].text.startswith("Unchecked guess of the image model")
        return " ".join(candidate.name.lower() for candidate in stage.differential[:3])

    found, not_found = differential(4), differential(-4)

    assert "pneumothorax" in found
    assert "pneumothorax" not in not_found
    assert "tuberculosis" not in found + not_found


def test_a_shared_cache_serves_an_image_until_its_bytes_change(tmp_path):
    router = ExpertRouter(tools=[f"images.classify={classifier(tmp_path / 'a', {'cat': 0, 'dog': 1})}"])
    cached = []
    for number, (name, side) in enumerate([("a.png", 4), ("b.png", 4), ("a.png", 40)]):
        film = saved(tmp_path / name, np.zeros((side, side), np.uint8))
        [result] = router.run([case_of(film)], out=tmp_path / str(number), cache=tmp_path / "cache").results
        cached.append(result.usage.tool_calls_cached)

    assert cached == [0, 1, 0]


def test_a_dead_tool_stops_the_run_before_its_first_case(tmp_path):
    with pytest.raises(InputError, match="is not a folder"):
        ExpertRouter(tools=[f"images.segment={tmp_path / 'missing'}"])


def test_an_output_that_names_nothing_leaves_the_ranking_alone(examples):
    guess = {
        "modality": "image model output",
        "text": "Unchecked guess of the image model.\nLikely: lateral view.",
    }
    router = ExpertRouter(strategy="single", one_stage=True)
    for case in examples:
        longer = Case(id=case.id, stages=[*case.stages, [guess]])

        assert router.diagnose(longer).differential == router.diagnose(case).differential
