"""A user's own prompts: writing out the shipped ones to edit, and checking a folder before a run."""

import difflib
import os
import traceback
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import get_args

from jinja2 import TemplateSyntaxError, meta

from expert_router.core.errors import InputError, StorageError, on_os_error
from expert_router.core.inquiry import Asking, EvidenceRequest
from expert_router.core.opinion import Hypothesis, Notes, Opinion, RuledOut, Step
from expert_router.core.protocols import Brief, Profile
from expert_router.core.routing import JOBS
from expert_router.core.staging import NumberedEvidence
from expert_router.core.tool_call import Citation, ToolCall
from expert_router.experts.preparations import STEP_JOBS, LeadReply, StepReply
from expert_router.experts.prompting import SUFFIX, shipped_prompts, templates
from expert_router.files.decoding import read_text
from expert_router.memory.aids import Example
from expert_router.routing.conversations import PicksReply
from expert_router.seeking.gatekeeper import GatekeeperReply
from expert_router.tasks.decisions import DecisionReply
from expert_router.tasks.outcome import risk_reply
from expert_router.tasks.replies import ConclusionReply, opinion_reply
from expert_router.tools.calling import ToolDefinition, Way

_Values = dict[str, object]
_INCLUDE_OTHERS = ("opinion", "conclusion", "pick_speaker", "_step", "_lead")
_EVIDENCE = NumberedEvidence(id="E1", stage=1, modality="history", text="a trial of the evidence")
_LATER = NumberedEvidence(id="E2", stage=2, modality="tests", text="a trial of later evidence")
_HELD = Hypothesis(name="a", detail="b", probability=0.5, supporting=("E1",), opposing=("E1",))
_OPINION = Opinion(
    expert="a", read_up_to="E1", risk=0.5, hypotheses=(_HELD,), ruled_out=(RuledOut(name="c", reason="d"),)
)
_NOTES = Notes(
    hypotheses=(_HELD,),
    risk=0.5,
    reasoning="a",
    ruled_out=_OPINION.ruled_out,
    open_questions=("a",),
    seen=("E1",),
)
_ASKING = Asking(
    asked=(EvidenceRequest(text="a", outcome="none"),), requests_left=1, guide="a", prices={"a": 1}
)
_PROFILE = Profile(
    id="a", field="a", checks="a", must_not_miss="a", instructions="a", examples=("a", {"b": "c"})
)
_TOOL = ToolDefinition(name="a", description="b", parameters={})
_CALLS = (
    ToolCall(tool="a", arguments={}, output="b", found=(Citation(id="c", title="d"),)),
    ToolCall(tool="a", arguments={}, error="b"),
)


def _expert_values(profile: Profile, **brief: object) -> _Values:
    shown = dict(Brief.model_validate({"evidence": (), "notes": Notes()} | brief))
    return {name: value for name, value in shown.items() if name != "evidence"} | {
        "templates": ("diagnose", "decide") if shown["decide"] else ("diagnose",),
        "opinion_reply": opinion_reply(seeks=False, concludes=False),
        "concludes": False,
        "profile": profile,
        "colleagues": ["a"],
        **({"decision_reply": DecisionReply} if shown["decide"] else {}),
    }


def _trials() -> dict[str, list[_Values]]:
    """Values like those that each template meets in a run. The first have everything filled in."""
    said = (_OPINION,)
    full = [
        _expert_values(_PROFILE, notes=_NOTES, discussion=said, job=job, decide=("plan",), asking=_ASKING)
        for job in JOBS
    ]
    any_expert = [*full, _expert_values(Profile(id="a", field="a"))]
    picking: _Values = {"experts": ("a",), "reply": PicksReply}
    risk: _Values = {"reply": risk_reply(explains_first=False)}
    of_diagnosis = ("templates", "opinion_reply", "concludes", "decision_reply", "decide", "asking")
    on_outcome = [{n: v for n, v in values.items() if n not in of_diagnosis} | risk for values in any_expert]
    worked: list[_Values] = [{"steps": steps, "goal": "a"} for steps in ((Step(name="a", text="b"),), ())]
    return {
        "system": [{}],
        "outcome_system": [{}],
        "outcome_form": [risk],
        "outcome_said": [{"opinion": _OPINION}],
        "outcome_opinion": on_outcome,
        "outcome_conclusion": [risk | {"opinions": opinions} for opinions in (said, ())],
        "strategy_examples": [{"examples": [Example((_EVIDENCE,), "a")]}],
        "strategy_steps": [{"steps": worked[0]["steps"]}],
        "strategy_step": [
            so_far | {"job": job, "reply": StepReply} for so_far in worked for job in STEP_JOBS
        ],
        "strategy_lead": [so_far | {"agents": ("a",), "left": 1, "reply": LeadReply} for so_far in worked],
        "evidence": [{"evidence": (_EVIDENCE, _LATER), "images": False}],
        "leads": [{"leads": ["a"]}],
        "tools": [
            {"tools": [_TOOL], "way": way, "has_form": has_form, "rounds": rounds, "most_calls": 1}
            for way, has_form, rounds in product(get_args(Way), (True, False), (1, 0))
        ],
        "tools_result": [{"call": call, "has_picture": True, "images": False} for call in _CALLS],
        "tools_citing": [{}],
        "lessons": [{"lessons": ["a"]}],
        **dict.fromkeys(("opinion", "diagnose", "role"), any_expert),
        **dict.fromkeys(("decide", "asking", "job"), full),
        "said": [{"opinion": _OPINION}],
        "conclusion": [{"opinions": opinions, "reply": ConclusionReply} for opinions in (said, ())],
        "pick_experts": [picking | {"count": 1, "differential": held} for held in ((_HELD,), ())],
        "pick_speaker": [picking | {"discussion": opinions} for opinions in (said, ())],
        "gatekeeper": [
            {"items": [{"id": "I1", "heading": "a", "text": "b"}], "request": "a", "reply": GatekeeperReply}
        ],
    }


def _as_written() -> dict[str, str]:
    trials = _trials()
    return {
        name: f"{{# Values: {', '.join(trials[name.removesuffix(SUFFIX)][0]) or 'none'}. #}}\n{text}"
        for name, text in shipped_prompts().items()
    }


def write_prompts(folder: str | os.PathLike[str]) -> list[Path]:
    """Write the shipped prompts into a folder, to be edited and given as `prompts=`. Returns their paths.

    They are Jinja templates, and the first line of each lists the values that it can use. One that is deleted
    falls back to the shipped one. Keep the lines with `form(...)`, which tell the model how to reply, and `|
    quoted`, which marks the text of a case as data.

    Raises:
        InputError: The folder holds a prompt that has been edited. Nothing is written then.
    """
    texts = {Path(folder).expanduser() / name: text for name, text in _as_written().items()}
    if edited := [path for path, text in texts.items() if path.exists() and _read(path) != text]:
        raise InputError(
            f"{edited[0]} differs from the shipped prompt, and would be lost. Name another folder."
        )
    with on_os_error(StorageError, f"Cannot write to {folder}"):
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    return list(texts)


def _read(path: Path) -> str:
    return read_text(path).replace("\r\n", "\n")


def _files(folder: Path) -> Iterator[Path]:
    if not folder.is_dir():
        raise InputError(
            f"{folder} is not a folder. `expert-router prompts {folder}` writes prompts to edit."
        )
    names = [name.removesuffix(SUFFIX) for name in shipped_prompts()]
    for path in sorted(folder.iterdir()):
        stem = path.name.partition(".")[0].lower()
        is_backup = path.name.startswith((".", "~", "#")) or path.name.endswith(("~", ".bak", ".orig"))
        if path.name in shipped_prompts():
            yield path
        elif not is_backup and (path.suffix == SUFFIX or stem in names):
            near = difflib.get_close_matches(stem, names, 1)
            hint = (
                f"Should it be named {near[0]}{SUFFIX}?" if near else f"The prompts are: {', '.join(names)}."
            )
            raise InputError(f"{path} is not the name of a prompt, so it would never be used. {hint}")


def read_prompts(folder: Path) -> tuple[tuple[str, str], ...]:
    """Those that differ from the shipped ones, by file name, once each has been filled in as a trial."""
    given, unedited = {path.name: _read(path) for path in _files(folder)}, _as_written()
    if not given:
        raise InputError(f"{folder} holds no prompt. `expert-router prompts {folder}` writes some to edit.")
    # An editor may drop the last line break, and an included prompt would run into the next line.
    ended = {name: text.removesuffix("\n") + "\n" for name, text in given.items()}
    own = tuple((name, text) for name, text in ended.items() if text != unedited[name])
    trials = _trials()
    for name, _ in own:
        _check_names(folder / name, own, trials[name.removesuffix(SUFFIX)][0])
    # Parts come before the prompts that include them, so that a fault is laid at the right file.
    for stem in sorted(trials, key=lambda stem: stem.endswith(_INCLUDE_OTHERS)) if own else ():
        for values in trials[stem]:
            _check_filled(folder / f"{stem}{SUFFIX}", own, values)
    return own


def _check_names(path: Path, own: tuple[tuple[str, str], ...], values: _Values) -> None:
    try:
        parsed = templates(own).parse(dict(own)[path.name])
        unknown = sorted(meta.find_undeclared_variables(parsed) - values.keys())
    except TemplateSyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.message}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} is nested too deeply, or has too long a number.") from None
    if unknown:
        raise InputError(
            f"{path} uses {unknown[0]!r}, which it is not given. It has: {', '.join(values) or 'none'}."
        )


def _check_filled(path: Path, own: tuple[tuple[str, str], ...], values: _Values) -> None:
    try:
        filled = templates(own).get_template(path.name).render(values)
    except Exception as error:  # A template can raise anything, by dividing by zero or including itself.
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == "<template>"]
        where = f"{path}, line {lines[0]}" if lines else path
        raise InputError(f"{where} cannot be filled in: {type(error).__name__}: {error}") from None
    if path.stem == "evidence" and not (_EVIDENCE.text in filled and _LATER.text in filled):
        raise InputError(f"{path} does not show each item's text, so the experts would miss evidence.")
    if path.stem.endswith(("opinion", "conclusion")) and not filled.strip():
        raise InputError(f"{path} is empty, so the model would be asked nothing.")
