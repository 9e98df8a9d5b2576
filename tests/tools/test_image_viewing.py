"""View, window and crop."""

import base64
import random
from pathlib import Path

import numpy as np
import pytest
from image_parts import call, dicom, pixels_of, saved, scope_of, tool
from PIL import Image
from pydantic import ValidationError
from pydicom.data import get_testdata_file
from tool_scripts import once, tool_calls

from expert_router import Case
from expert_router.tools.tool import ToolError

CT = {"Modality": "CT", "RescaleSlope": 1, "RescaleIntercept": -1024}
WHOLE = {"left": 0, "top": 0, "right": 1, "bottom": 1}


def bands(*values, kind=np.uint16):
    return np.repeat(np.array([values], dtype=kind), 16, axis=1).repeat(16, axis=0)


def levels(output, count):
    """The grey in the middle of each band."""
    row = pixels_of(output.picture)[8]
    return [int(row[int((band + 0.5) * len(row) / count)]) for band in range(count)]


def test_a_window_is_in_hounsfield_units(tmp_path):
    air_water_blood_bone = dicom(tmp_path / "ct", bands(24, 1024, 1084, 2024), **CT)

    brain = call(tool("window"), air_water_blood_bone, preset="brain")

    assert levels(brain, 4) == [0, 0, 191, 255]
    assert "Hounsfield units run from -1000 to 1000" in brain.text
    assert call(tool("window"), air_water_blood_bone, centre=40, width=80) == brain
    assert levels(call(tool("window"), air_water_blood_bone, preset="lung"), 4)[0] == 60


def test_monochrome1_is_windowed_in_its_own_values_and_then_inverted(tmp_path):
    film = dicom(tmp_path / "film", bands(0, 1250, 4000), "MONOCHROME1")

    output = call(tool("window"), film, centre=1500, width=1000)

    assert levels(output, 3) == [255, 191, 0]
    assert "Higher values are darker" in output.text


@pytest.mark.parametrize("name", ["deep.png", "deep.tiff"])
def test_a_window_finds_what_eight_bits_would_lose(tmp_path, name):
    file = saved(tmp_path / name, bands(0, 30000, 30010, 65535))

    assert len(set(levels(call(tool("view"), file), 4))) == 3
    assert levels(call(tool("window"), file, centre=30005, width=10), 4) == [0, 0, 255, 255]


def test_a_colour_picture_keeps_its_colours_until_it_is_windowed(tmp_path):
    file = saved(tmp_path / "rash.png", np.full((8, 8, 3), (255, 0, 0), np.uint8))

    assert pixels_of(call(tool("view"), file).picture)[0, 0].tolist() == [255, 0, 0]
    assert "Brightness values run from 76" in call(tool("window"), file, centre=70, width=20).text


def test_a_tracing_on_a_transparent_ground_is_shown_on_white(tmp_path):
    tracing = np.zeros((16, 32, 4), np.uint8)
    tracing[:, 16:, 3] = 255

    shown = pixels_of(call(tool("view"), saved(tmp_path / "ecg.png", tracing)).picture)

    assert (shown[0, 0, 0], shown[0, -1, 0]) == (255, 0)


def test_a_photograph_is_cropped_upright(tmp_path):
    turned = Image.Exif()
    turned[0x0112] = 6
    file = saved(tmp_path / "photo.jpg", bands(0, 255, kind=np.uint8), exif=turned)

    top = call(tool("crop"), file, **WHOLE | {"bottom": 0.25})

    assert "16 by 8 pixels" in top.text
    assert pixels_of(top.picture).max() < 5


def test_a_preset_is_refused_where_there_are_no_hounsfield_units(tmp_path):
    with pytest.raises(ToolError, match=r"not in Hounsfield units.*from 5 to 900"):
        call(tool("window"), dicom(tmp_path / "mr", bands(5, 900), Modality="MR"), preset="brain")


def test_a_window_that_shows_nothing_says_so(tmp_path):
    assert "blank" in call(tool("window"), saved(tmp_path / "a.png", bands(1, 9)), centre=-600, width=50).text


def test_any_frame_can_be_had(tmp_path):
    frames = np.stack([bands(value, 50) for value in (1, 2, 3)])
    scan = dicom(tmp_path / "cine", frames)
    pages = saved(
        tmp_path / "a.tiff", frames[0], save_all=True, append_images=map(Image.fromarray, frames[1:])
    )

    assert "frame 2 of 3: 32 by 16 pixels. Values run from 2 " in call(tool("view"), scan).text
    assert "frame 1 of 3" in call(tool("view"), pages).text
    for file in (scan, pages):
        assert "Values run from 3 " in call(tool("view"), file, frame=3).text
        with pytest.raises(ToolError, match="has no frame 4: it has 3"):
            call(tool("view"), file, frame=4)


def test_a_crop_shows_detail_that_the_whole_view_loses(tmp_path):
    stripes = np.tile(np.array([0, 255], np.uint8), (64, 2048))
    file = saved(tmp_path / "fine.png", stripes)

    assert pixels_of(call(tool("view"), file).picture).std() < 5
    assert pixels_of(call(tool("crop"), file, **WHOLE | {"right": 0.125}).picture).std() > 120


def test_a_crop_has_the_shape_that_the_region_has_in_the_patient(tmp_path):
    scan = dicom(tmp_path / "coronal", bands(0, 9), PixelSpacing=[4, 1])

    assert pixels_of(call(tool("crop"), scan, **WHOLE | {"right": 0.5}).picture).shape == (512, 128)


def test_a_crop_measures_exactly_its_pixels(tmp_path):
    chance, crop = random.Random(0), tool("crop")
    values = np.random.default_rng(0).integers(0, 60000, (37, 53), dtype=np.uint16)
    file = saved(tmp_path / "noise.png", values)
    for _ in range(15):
        (left, right), (top, bottom) = (sorted(chance.sample(range(n + 1), 2)) for n in (53, 37))
        part = values[top:bottom, left:right]

        text = call(crop, file, left=left / 53, top=top / 37, right=right / 53, bottom=bottom / 37).text

        assert (
            f"{right - left} by {bottom - top} pixels. Values run from {part.min()} to {part.max()}," in text
        )
    assert "1 by 1 pixels" in call(crop, file, left=1 - 1e-12, top=0, right=1, bottom=1e-12).text


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("window", {}),
        ("window", {"centre": 40}),
        ("window", {"centre": 40, "width": 0}),
        ("window", {"centre": float("nan"), "width": 1}),
        ("window", {"preset": "lung", "centre": 40, "width": 80}),
        ("crop", WHOLE | {"right": 300}),
        ("crop", WHOLE | {"top": 1}),
        ("view", {"frame": 0}),
    ],
)
def test_arguments_that_mean_nothing_are_refused(name, arguments):
    with pytest.raises(ValidationError):
        tool(name).arguments(image="E1", **arguments)


def test_an_image_is_named_only_by_its_evidence(tmp_path):
    file = saved(tmp_path / "a.png", bands(0, 9))

    assert call(tool("view"), file, image="[e1]").text.startswith("E1:")
    for name in ("E2", "a.png"):
        with pytest.raises(ToolError, match="These have one: E1"):
            call(tool("view"), file, image=name)


def test_a_link_is_not_fetched_but_an_inline_image_is_read(tmp_path, server):
    inline = base64.b64encode(saved(tmp_path / "a.png", bands(0, 9)).read_bytes()).decode()

    with pytest.raises(ToolError, match="is a link") as refused:
        call(tool("view"), f"{server.url}/sarcoid.png")

    assert "sarcoid" not in str(refused.value)
    assert "from 0 to 9" in call(tool("view"), f"data:image/png;base64,{inline}").text


def test_no_error_names_the_file(tmp_path):
    folder = tmp_path / "sarcoid"
    folder.mkdir()
    (folder / "text").write_text("sarcoid")
    (folder / "cut").write_bytes(dicom(folder / "whole", bands(0, 9)).read_bytes()[:-200])
    dicom(folder / "burned", bands(0, 9), BurnedInAnnotation="YES")
    for name in ("", "missing", "text", "cut", "burned", "a\0"):
        with pytest.raises(ToolError, match=r"^The image '?of E1") as refused:
            call(tool("view"), folder / name)
        assert "sarcoid" not in str(refused.value)


def test_a_real_film_is_shown_without_its_header():
    film = get_testdata_file("RG1_UNCR.dcm", download=False)

    output = call(tool("view"), film)

    shown = pixels_of(output.picture)
    assert "1841 by 1955 pixels" in output.text
    assert shown[700, 480] > shown[400, 280] + 50, "the heart is brighter than the lung"
    assert b"RG1" not in base64.b64decode(output.picture.partition(",")[2])[:200] + output.text.encode()


def test_a_call_depends_on_the_bytes_and_not_on_the_name(tmp_path):
    view = tool("view")

    def key(file: Path):
        return view.depends_on(view.arguments(image="E1"), scope_of(file))

    first, copy = (saved(tmp_path / name, bands(0, 9)) for name in ("a.png", "b.png"))
    assert key(first) == key(copy) != key(tmp_path / "missing.png")
    assert key(saved(first, bands(0, 9, 20))) != key(copy)


def test_a_window_can_be_shares_of_the_range(tmp_path):
    file = saved(tmp_path / "deep.png", bands(1000, 1250, 2000, 3000))

    assert call(tool("window"), file, high=0.5) == call(tool("window"), file, centre=1500, width=1000)
    assert levels(call(tool("crop"), file, **WHOLE, low=0.5, high=1), 4) == [0, 0, 0, 255]
    for wrong in ({"low": 0.6, "high": 0.4}, {"low": 0.1, "preset": "lung"}):
        with pytest.raises(ValidationError):
            call(tool("window"), file, **wrong)


def test_a_window_may_be_spelled_otherwise(panel, server, tmp_path):
    scan = {"text": "A CT.", "image": str(dicom(tmp_path / "ct.dcm", bands(24, 1024), **CT))}
    windows = [{"preset": "Lung"}, {"center": -600, "width": 1500}]
    server.respond = once(*(("image_window", {"image": "E1", **window}) for window in windows))
    result = panel(top_k=1, tools=["images"], images=True).diagnose(Case(id="ct", stages=[[scan]]))

    assert ["centre -600 and width 1500" in made.output for made in tool_calls(result)] == [True, True]
