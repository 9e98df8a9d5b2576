"""The runs that the report's tests look at."""

import json
import shutil

from model_server import opinion

from expert_router import Case

HOSTILE = (
    '</script><script>window.hacked = 1</script><img src="missing.png" onerror="window.hacked = 1">'
    "<!-- [bold]$script_hash[/bold] \x1b[31m"
)
HOSTILE_ID = '<b id="x">#1 & 100%+</b>'

ANSWERS = {
    "RIGHT": ("Frostbite", "Frostbite."),
    "WRONG": ("Gout", "Gout."),
    "MIXED": ("Frostbite", "🥶🥶🥶 The patient has no fever. He has a cough."),
    "EVIL": (HOSTILE, HOSTILE),
}


def _case(name, marker, reference, text="Numb white toes after a night in the snow.", **fields):
    stages = [{"name": "history", "evidence": text}, {"name": "tests", "evidence": f"Blisters. {marker}"}]
    return Case(id=name, reference=reference, stages=stages, **fields)


CASES = [
    _case("ward-1", "RIGHT", "Frostbite"),
    _case("ward-10", "WRONG", "Frostbite", flags=["échec"]),
    _case("ward-2", "MIXED", "🧊 The diagnosis is frostbite. The patient has fever. He has jaundice."),
    _case("ward-3", "BROKEN", "Frostbite"),
    _case("=1+1", "RIGHT", None),
    Case(
        id=HOSTILE_ID,
        reference=f"Frostbite {HOSTILE}",
        flags=[HOSTILE],
        stages=[{"name": HOSTILE, "evidence": {"text": f"EVIL {HOSTILE}", "image": "missing.png"}}],
    ),
]


def scripted(request):
    """Answers by the marker in the evidence. Before the marker arrives, gout leads."""
    if "BROKEN" in request.prompt:
        return "not JSON"
    name, text = next((answer for marker, answer in ANSWERS.items() if marker in request.prompt), (None, ""))
    if request.role == "chair":
        return {"conclusion": text, "diagnosis": name, "differential": [{"name": name, "probability": 0.7}]}
    if name is None:
        return opinion("Gout", "Frostbite", tests=["Serum urate"])
    return opinion(
        name, "Erythromelalgia", explanation=text, ruled_out=[{"name": "Burn", "reason": "no heat"}]
    )


def interrupted(run, folder, finished):
    """A copy of a run as it would be had it been killed while writing the next case."""
    shutil.copytree(run.path, folder)
    lines = (folder / "results.jsonl").read_bytes().splitlines(keepends=True)
    (folder / "results.jsonl").write_bytes(b"".join(lines[:finished]) + lines[finished][:50])
    (folder / "summary.json").unlink()
    (folder / "grades.jsonl").unlink()
    return folder


def repeated(run, folder, times):
    """A copy of a run whose first case is there many times, as case-0, case-1 and so on."""
    shutil.copytree(run.path, folder)
    for file in (folder / "results.jsonl", folder / "grades.jsonl"):
        first = json.loads(file.read_bytes().splitlines()[0])
        file.write_text("".join(json.dumps(first | {"case_id": f"case-{n}"}) + "\n" for n in range(times)))
    return folder


def listed(page):
    return page.locator(".cases a").all_text_contents()


def texts(scope, selector):
    return scope.locator(selector).all_text_contents()


def unfold(page):
    page.eval_on_selector_all("#case details", "all => all.forEach(details => details.open = true)")
    page.wait_for_function("() => [...document.querySelectorAll('.calls')].every(c => c.children.length > 1)")
    return page
