"""PhysioNet 2012, from made-up stays in the makers' layout."""

import io
import random
import tarfile
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from expert_router import Case, InputError, check_cases, load_cases
from expert_router.ehr.icu import physionet
from expert_router.ehr.icu.measurements import MEASUREMENTS
from expert_router.ehr.icu.stay import STAGE_ENDS
from expert_router.ehr.icu.stay_checks import check_stay_data

HEADER = "RecordID,SAPS-I,SOFA,Length_of_stay,Survival,In-hospital_death"
USUAL = "14,6,9,-1,0"


def stay_file(number, rows, height=170):
    facts = {"RecordID": number, "Age": 61, "Gender": 0, "Height": height, "ICUType": 3, "Weight": 50}
    rows = [*((0, name, value) for name, value in facts.items()), *rows]
    lines = (f"{minute // 60:02}:{minute % 60:02},{name},{value}\n" for minute, name, value in rows)
    return "Time,Parameter,Value\n" + "".join(lines)


def pack(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.type = len(text), tarfile.REGTYPE if text else tarfile.DIRTYPE
            archive.addfile(member, io.BytesIO(text.encode()))


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Writes and pins a set, given each stay's file and its row of outcomes by its number."""
    folder = tmp_path / "data" / "physionet-2012"
    folder.mkdir(parents=True)
    monkeypatch.setenv("EXPERT_ROUTER_DATA", str(folder.parent))
    monkeypatch.setenv("EXPERT_ROUTER_CACHE", str(tmp_path / "cache"))

    def pinned(file):
        with (folder / file.name).open("rb") as opened:
            return replace(file, sha256=file.checksum(opened))

    def write(stays, split="dev"):
        outcomes, archive = physionet.SETS[split]
        (folder / outcomes.name).write_text("\n".join([HEADER, *(f"{n},{s[1]}" for n, s in stays.items())]))
        pack(folder / archive.name, {f"set/{number}.txt": text for number, (text, _) in stays.items()})
        monkeypatch.setitem(physionet.SETS, split, (pinned(outcomes), pinned(archive)))
        return folder

    write({9: (stay_file(9, []), USUAL)}, "test")
    return write


def one_case(publish, rows, outcomes=USUAL, **facts):
    publish({1: (stay_file(1, rows, **facts), outcomes)})
    return load_cases("physionet2012", split="dev")[0]


def test_a_stay_arrives_in_four_stages_as_words_and_as_data(publish):
    first = [(5, "HR", 90), (720, "HR", 118), (60, "Urine", 200), (600, "Urine", 100), (90, "Creatinine", 1)]
    pressures = [(721, "NISysABP", 82), (721, "NIDiasABP", 44), (721, "NIMAP", 56.67)]
    later = [(800, "Urine", 60), (900, "Creatinine", 2.4), (2400, "MechVent", 1), (2880, "MechVent", 1)]
    case = one_case(publish, [*first, *pressures, *later, (2881, "HR", 40)])

    assert [stage.name for stage in case.stages] == [
        "hours 0-12",
        "hours 12-24",
        "hours 24-36",
        "hours 36-48",
    ]
    assert [[item.modality for item in stage.evidence] for stage in case.stages] == [
        ["admission", "vitals", "laboratory"],
        ["vitals", "laboratory"],
        [],
        ["respiratory"],
    ]
    admission, vitals, _ = case.stages[0].evidence
    assert admission.data == {
        "admission": {"age": 61, "sex": "female", "height": 170, "weight": 50, "unit": "medical"}
    }
    assert admission.text.startswith("61-year-old woman, 170 cm, 50 kg")
    series = {"HR": [[5, 90], [720, 118]], "Urine": [[60, 200], [600, 100]]}
    assert vitals.data == {"hours": 12, "series": series}
    lines = [line for s in case.stages for item in s.evidence for line in item.text.split("\n")[1:]]
    assert lines == [
        "heart rate 118/min high (90-118), up from 90 at hour 0",
        "urine charted 300 mL (0.50 mL/kg/h)",
        "creatinine 1 mg/dL",
        "cuff BP 82/44, mean 57 mmHg low",
        "urine charted 60 mL (0.10 mL/kg/h)",
        "creatinine 2.4 mg/dL high, up from 1 at hour 2",
        "ventilator charted first at hour 40 and last at hour 48",
    ]
    assert Case.model_validate_json(case.model_dump_json()) == case


def test_missing_nameless_and_impossible_values_are_dropped(publish):
    rows = [(1, "Weight", -1), (2, "", 1.9), (3, "pH", 735), (4, "Temp", -17.8), (5, "HR", 0)]
    assert [len(stage.evidence) for stage in one_case(publish, rows).stages] == [1, 0, 0, 0]


@pytest.mark.parametrize(("written", "cm"), [(1.8, 180), (65, 165.1), (431.8, 170), (13, None), (-1, None)])
def test_a_height_in_another_unit_is_mended(publish, written, cm):
    assert one_case(publish, [], height=written).stages[0].evidence[0].data["admission"].get("height") == cm


@pytest.mark.parametrize(
    ("row", "died", "long", "scores"),
    [
        ("14,6,7,30,0", False, False, {"SAPS-I": "14", "SOFA": "6"}),
        ("-1,0,8,8,1", True, True, {"SOFA": "0"}),
        ("-1,-1,-1,-1,0", False, None, {}),
    ],
)
def test_outcomes_and_scores(publish, row, died, long, scores):
    case = one_case(publish, [], row)
    assert {name: one.happened for name, one in case.outcomes.items()} == {
        "mortality": died,
        "long-stay": long,
    }
    assert case.metadata == scores | {"unit": "medical"}


def test_nothing_later_and_no_outcome_changes_the_evidence_up_to_a_cut_off(publish):
    luck = random.Random(0)

    def rows(first, last):
        minutes = [first, last, *(luck.randint(first, last) for _ in range(60))]
        names = luck.choices([*MEASUREMENTS, "Age", "Height", "ICUType"], k=len(minutes))
        ranges = (MEASUREMENTS[name].possible if name in MEASUREMENTS else (1, 4) for name in names)
        return sorted(zip(minutes, names, (round(luck.uniform(*r), 2) for r in ranges), strict=True))

    def outcomes():
        return ",".join(str(luck.randint(-1, most)) for most in (30, 20, 40, 900)) + f",{luck.randint(0, 1)}"

    stays = {}
    for pair in range(40):
        cut_off = STAGE_ENDS[pair % 4] * 60
        known = rows(0, cut_off)
        for number in (2 * pair + 10, 2 * pair + 11):
            stays[number] = (stay_file(number, known + rows(cut_off + 1, 3500)), outcomes())
    publish(stays)
    cases = load_cases("physionet2012", split="dev")
    for pair, (one, other) in enumerate(zip(cases[::2], cases[1::2], strict=True)):
        assert one.stages[: pair % 4 + 1] == other.stages[: pair % 4 + 1]
        assert (one.stages == other.stages) == (pair % 4 == 3)
        check_stay_data(one)


def test_only_the_set_that_is_needed_is_opened(publish):
    folder = publish({number: (stay_file(number, []), USUAL) for number in (1, 2, 3)})
    assert [case.split for case in load_cases("PhysioNet2012")] == ["dev", "dev", "dev", "test"]
    (folder / "set-c.tar.gz").write_bytes(b"damaged")
    assert [case.id for case in load_cases("physionet2012", limit=2)] == ["physionet-1", "physionet-2"]
    assert [case.id for case in load_cases("physionet2012", ids=["physionet-3"])] == ["physionet-3"]
    with pytest.raises(InputError, match=r"no case 'physionet-4'.*such as 'physionet-"):
        load_cases("physionet2012", ids=["physionet-4"])
    with pytest.raises(InputError, match=r"set-c\.tar\.gz is not the pinned file"):
        load_cases("physionet2012", split="test")


def test_the_stays_are_pinned_however_they_are_packed(publish):
    one, two = stay_file(1, []), stay_file(2, [])
    archive = publish({1: (one, USUAL), 2: (two, USUAL)}) / "set-a.tar.gz"
    before = load_cases("physionet2012")
    pack(archive, {"./set-a": "", "./set-a/2.txt": two, "./set-a/._2.txt": "junk", "./set-a/1.txt": one})
    assert load_cases("physionet2012") == before
    whole = archive.read_bytes()
    for spoil in (
        lambda: pack(archive, {"1.txt": one, "2.txt": two + "01:00,HR,80\n"}),
        lambda: pack(archive, {"1.txt": one}),
        lambda: archive.write_bytes(whole[: len(whole) // 2]),
    ):
        spoil()
        with pytest.raises(InputError, match="is not the pinned file"):
            load_cases("physionet2012")


def test_the_files_are_downloaded_once_from_a_mirror(publish, tmp_path, monkeypatch):
    folder = publish({1: (stay_file(1, []), USUAL)})
    (tmp_path / "site" / "challenge-2012").mkdir(parents=True)
    folder.rename(tmp_path / "site" / "challenge-2012" / "1.0.0")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setenv("EXPERT_ROUTER_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            downloaded = load_cases("physionet2012")
        finally:
            server.shutdown()
    assert load_cases("physionet2012") == downloaded
    monkeypatch.delenv("EXPERT_ROUTER_MIRROR")
    assert physionet.SETS["dev"][1].url == "https://physionet.org/files/challenge-2012/1.0.0/set-a.tar.gz"


@pytest.mark.parametrize("split", ["dev", "test"])
def test_the_published_stays_load(public_data, split):
    check = check_cases("physionet2012", split=split, limit=40, task="mortality")
    assert {doubt.kind for doubt in check.doubts} <= {"empty_stage"}
    assert "40 with the outcome 'mortality'" in str(check)
    assert max(check.tokens.values()) < 1500
    for case in check.cases:
        check_stay_data(case)
