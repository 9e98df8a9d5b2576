"""What a model is sent for each kind of image file."""

import base64
import io
import json
import random
from pathlib import Path

import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom.uid import JPEGLSLossless, RLELossless

from expert_router import Case, Evidence
from expert_router.core.errors import InputError
from expert_router.files.images import check_image

INPUTS = Path(__file__).parent.parent / "cases" / "inputs"
RAMP = np.array([[0, 1000, 2000, 4000]], dtype=np.uint16)


def case_of(image, name="1"):
    return Case(id=name, stages=[[{"text": "A film of the chest.", "image": str(image)}]])


@pytest.fixture
def sent(panel, server):
    def send(path):
        panel(images=True, strategy="single").diagnose(case_of(path))
        parts = server.requests[0].body["messages"][-1]["content"]
        [url] = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
        return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))

    return send


@pytest.fixture
def dicom(tmp_path):
    def write(pixels=RAMP, colours="MONOCHROME2", compression=None, **header):
        data = pydicom.dcmread(INPUTS / "chest.dcm")
        data.set_pixel_data(pixels, colours, pixels.itemsize * 8)
        for name, value in header.items():
            data.add(value) if isinstance(value, pydicom.DataElement) else setattr(data, name, value)
        if compression:
            data.compress(compression)
        data.save_as(tmp_path / "IM000001")
        return tmp_path / "IM000001"

    return write


def test_only_a_dicom_files_pixels_leave(sent, server):
    stored = pydicom.dcmread(INPUTS / "chest.dcm").pixel_array.astype(float)
    picture = sent(INPUTS / "chest.dcm")
    assert (picture.format, picture.info) == ("PNG", {})
    assert np.abs(np.asarray(picture) - 255 * (stored.max() - stored) / np.ptp(stored)).max() <= 1
    requests = json.dumps([request.body for request in server.requests])
    assert not any(word in requests for word in ("Doe^Jane", "0000001", "chest.dcm", "inputs"))


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ({}, [0, 64, 128, 255]),
        ({"colours": "MONOCHROME1"}, [255, 191, 127, 0]),
        ({"compression": RLELossless}, [0, 64, 128, 255]),
        ({"PixelPaddingValue": pydicom.DataElement("PixelPaddingValue", "US", 0)}, [0, 0, 85, 255]),
        (
            {"RescaleSlope": 1, "RescaleIntercept": -1000, "WindowCenter": 40, "WindowWidth": 400},
            [0, 102, 255, 255],
        ),
        ({"WindowCenter": [1500, 0], "WindowWidth": [1000, 9], "colours": "MONOCHROME1"}, [255, 255, 0, 0]),
        ({"WindowCenter": 0, "WindowWidth": 0}, [0, 64, 128, 255]),
        ({"pixels": np.array([[[200, 10, 0]]], dtype=np.uint8), "colours": "RGB"}, [[200, 10, 0]]),
    ],
)
def test_a_dicom_file_is_shown_as_a_viewer_shows_it(sent, dicom, header, expected):
    assert np.asarray(sent(dicom(**header))).tolist() == [expected]


@pytest.mark.parametrize(("spacing", "size"), [([2, 0.5], (6, 16)), ([1, 2], (12, 4)), ([0, 1], (6, 4))])
def test_pixels_are_made_square(sent, dicom, spacing, size):
    assert sent(dicom(np.eye(4, 6, dtype=np.uint8), PixelSpacing=spacing)).size == size


def test_of_many_frames_the_middle_one_is_sent_with_a_warning(sent, dicom):
    frames = np.arange(5, dtype=np.uint8).reshape(5, 1, 1) * np.ones((1, 2, 2), dtype=np.uint8)
    with pytest.warns(UserWarning, match="5 frames, and only frame 3"):
        assert np.asarray(sent(dicom(frames))).tolist() == [[2, 2], [2, 2]]


def test_a_tiff_is_sent_as_it_looks(sent):
    with Image.open(INPUTS / "slide.tiff") as slide:
        assert np.array_equal(sent(INPUTS / "slide.tiff"), slide)


@pytest.mark.parametrize(
    ("name", "pixels", "expected"),
    [
        ("a.tif", RAMP, [0, 64, 128, 255]),
        ("a.png", RAMP, [0, 64, 128, 255]),
        ("a.tif", RAMP.astype(np.float32) / 4000, [0, 64, 128, 255]),
        ("a.bmp", np.array([[[1, 2, 3]]], dtype=np.uint8), [[1, 2, 3]]),
    ],
)
def test_other_depths_and_formats_become_ordinary_pictures(sent, tmp_path, name, pixels, expected):
    Image.fromarray(pixels).save(tmp_path / name)
    picture = sent(tmp_path / name)
    assert (picture.format, np.asarray(picture).tolist()) == ("PNG", [expected])


def test_a_large_picture_is_scaled_down(sent, tmp_path):
    Image.new("CMYK", (4096, 100)).save(tmp_path / "a.tiff")
    assert sent(tmp_path / "a.tiff").size == (2048, 50)


def test_a_photograph_is_turned_upright_and_loses_its_exif(sent, tmp_path):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "Jane Doe"})
    Image.new("RGB", (4, 2)).save(tmp_path / "a.jpg", exif=exif, comment="Jane Doe")
    picture = sent(tmp_path / "a.jpg")
    assert picture.size == (2, 4) and b"Jane" not in picture.fp.getvalue()


def test_only_pages_that_differ_are_warned_of(tmp_path, recwarn):
    for name, second in {"pyramid.tif": 4, "stack.tif": 8}.items():
        Image.new("L", (8, 8)).save(
            tmp_path / name, append_images=[Image.new("L", (second, second))], save_all=True
        )
        check_image(str(tmp_path / name))
    assert ["stack.tif has 2 pages" in str(warning.message) for warning in recwarn] == [True]


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ({"BurnedInAnnotation": "YES"}, "burned into its pixels"),
        ({"Rows": 60_000, "Columns": 60_000}, "over the limit of 80,000,000 pixels"),
        ({"Rows": 99}, "damaged or cut short"),
    ],
)
def test_a_dicom_file_that_cannot_be_used_says_why(dicom, header, message):
    with pytest.raises(InputError, match=f"IM000001 .*{message}"):
        check_image(str(dicom(**header)))


def test_a_compression_that_cannot_be_decoded_is_named(dicom):
    path = dicom(compression=RLELossless)
    data = pydicom.dcmread(path)
    data.file_meta.TransferSyntaxUID = JPEGLSLossless
    data.save_as(path)
    with pytest.raises(InputError, match=r"JPEG-LS.*Export it uncompressed"):
        check_image(str(path))


@pytest.mark.parametrize("way", ["run", "estimate"])
@pytest.mark.parametrize("name", ["absent.png", "cut.tiff", "series"])
def test_an_image_that_cannot_be_used_stops_a_run_before_any_call(panel, server, tmp_path, way, name):
    (tmp_path / "cut.tiff").write_bytes((INPUTS / "slide.tiff").read_bytes()[:2000])
    (tmp_path / "series").mkdir()
    cases = [case_of(INPUTS / "chest.dcm"), case_of(tmp_path / name, "ward-2")]
    with pytest.raises(InputError, match=f"Case ward-2: The image .*{name}"):
        getattr(panel(images=True), way)(cases, tmp_path / "run")
    assert server.requests == [] and not (tmp_path / "run").exists()


def test_a_consultation_takes_no_image_that_cannot_be_used(panel, server, tmp_path):
    live = panel(images=True).consultation(tmp_path / "live.db")
    with pytest.raises(InputError, match=r"Stage 'films': The image absent\.dcm"):
        live.add(Evidence(image="absent.dcm"), name="films")
    assert server.requests == []


def test_the_command_refuses_it_in_a_dry_run(command_here, server, tmp_path):
    (tmp_path / "a.json").write_text(case_of("absent.dcm").model_dump_json())
    model = ("--model", "openai/x", "--api-base", server.url)
    done = command_here("run", "a.json", *model, "--out", "run", "--images", "--dry-run")
    assert done.returncode == 2 and "Case 1: The image" in done.stderr and server.requests == []


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["chest.dcm", "slide.tiff"])
def test_a_damaged_header_is_read_or_refused_by_name(tmp_path, name):
    refusals = []
    for seed in range(40):
        luck, content = random.Random(seed), bytearray((INPUTS / name).read_bytes())
        for _ in range(4):
            content[luck.randrange(500)] = luck.randrange(256)
        (tmp_path / f"{seed}-{name}").write_bytes(content)
        try:
            check_image(str(tmp_path / f"{seed}-{name}"))
        except InputError as error:
            refusals.append(str(error))
    assert refusals and all(name in refusal for refusal in refusals)
