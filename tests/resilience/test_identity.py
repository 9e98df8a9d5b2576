"""A folder is resumed only by the panel that began it, wherever that panel is made."""

import json
import multiprocessing
import pickle
import sqlite3
import subprocess
import sys
import types
import warnings

import pytest
from langchain_core.language_models import FakeListChatModel
from model_server import conclusion, opinion

from expert_router import ExpertRouter, InputError
from expert_router.protocols import Routing
from expert_router.runs.fingerprint import fingerprint

PLUG_IN = """
import re, string, sys, threading
from dataclasses import dataclass
from functools import cache
from pydantic import BaseModel, Field
from expert_router.protocols import Hypothesis, Opinion, Profile

WEIGHTS = {"snow": 0.8}
WORDS = {"numb", "white", "cold", "toes"}

class Side(BaseModel):
    side: str = Field(description="left or right")

class Reply(BaseModel):
    "What it has."
    name: str = Field(description="short")
    sides: list[Side] | None = None

PROMPT = string.Template("Is it $name?")
text = "a variable that only shares its name with an attribute"

@cache
def chance(text):
    return WEIGHTS["snow"] if re.search("snow", text) or text in {"a", "b", "c"} else 0.1

class Base:
    @property
    def name(self):
        return "Frostbite"

@dataclass
class Cold(Base):
    cutoff: float = 0.5
    profile = Profile(id="cold", field="cold injury")

    def __post_init__(self):
        self._lock, self._api_key = threading.Lock(), sys.argv[0]

    async def consult(self, brief):  # Reads it.
        assert WORDS and Reply and PROMPT
        return Opinion(hypotheses=[Hypothesis(name=self.name, probability=chance(brief.evidence[0].text))])
"""


class One:
    def __init__(self, expert):
        self.expert, self.calls = expert, 0

    async def route(self, situation):
        self.calls += 1
        return Routing(experts=[self.expert])


def written(text):
    names = {"__name__": "__main__"}
    exec(text, names)
    return names["Cold"]()


def run(case, folder, *model, **settings):
    return ExpertRouter(*model, **settings).run([case], folder, progress=False)


def test_a_part_with_other_values_does_not_get_the_old_results(case, tmp_path):
    router = One("neurology")
    run(case, tmp_path, router=router)

    with pytest.raises(InputError, match="own router was"):
        run(case, tmp_path, router=One("cardiology"))
    for same in (router, One("neurology")):
        assert run(case, tmp_path, router=same).results[0].stages[0].experts == ("neurology",)
    assert router.calls == 2
    router.expert = "cardiology"
    with pytest.raises(InputError, match="own router was"):
        run(case, tmp_path, router=router)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("evidence[0]", "evidence[-1]"),
        ("0.8", "0.7"),
        ("else 0.1", "else 0.2"),
        ('"Frostbite"', '"Chilblains"'),
        ("= 0.5", "= 0.6"),
        ('"toes"', '"ears"'),
        ('"short"', '"long"'),
        ("left or right", "upper or lower"),
        ("What it has", "What it lacks"),
        ("Is it $name", "Could it be $name"),
    ],
)
def test_an_edited_expert_does_not_get_the_old_results(case, tmp_path, old, new):
    run(case, tmp_path, experts=[written(PLUG_IN)])

    with pytest.raises(InputError, match="own expert cold was"):
        run(case, tmp_path, experts=[written(PLUG_IN.replace(old, new))])


def test_comments_places_keys_and_processes_do_not_change_an_identity(tmp_path):
    show = "\nfrom expert_router.runs.fingerprint import fingerprint\nprint(fingerprint(Cold()))"
    edited = "\n\n" + PLUG_IN.replace("Reads it", "Thinks").replace("only shares", "merely shares")
    printed = set()
    for number, text in enumerate([PLUG_IN, edited, PLUG_IN]):
        (tmp_path / f"{number}.py").write_text(text + show)
        printed.add(subprocess.check_output([sys.executable, tmp_path / f"{number}.py"], text=True))

    assert printed == {f"{fingerprint(written(PLUG_IN))[0], []}\n"}


def test_what_cannot_be_looked_into_is_named_and_can_be_vouched_for(case, tmp_path):
    router = One("neurology")
    router.store = sqlite3.connect(":memory:")
    with pytest.warns(UserWarning, match=r"store \(a Connection\) in your own router cannot be seen"):
        run(case, tmp_path / "unsure", router=router)

    router.identity = "first"
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        run(case, tmp_path / "sure", router=router)
    router.identity = "second"
    with pytest.raises(InputError, match="own router was"):
        run(case, tmp_path / "sure", router=router)


@pytest.mark.parametrize(
    ("line", "unseen"),
    [
        ("from my_prompts import WORDING", "my_prompts (imported inside consult)"),
        ("import os; os.environ['WORDING']", "what environ gives"),
        ("getattr(helper, 'WORDING')", "the module my_helper"),
        ("import json, numpy.linalg; helper.WORDING", None),
    ],
)
def test_what_is_found_only_as_an_expert_runs_is_named(line, unseen):
    expert = written(PLUG_IN.replace("assert WORDS", f"{line}; assert WORDS"))
    type(expert).consult.__globals__["helper"] = types.ModuleType("my_helper")

    assert fingerprint(expert)[1] == ([unseen] if unseen else [])


def test_an_own_module_is_followed_where_it_is_named_and_named_where_it_is_held():
    expert = written(PLUG_IN.replace("assert WORDS", "assert mine.prompts.WORDING and WORDS"))
    mine = type(expert).consult.__globals__["mine"] = types.ModuleType("mine")
    mine.prompts = types.ModuleType("mine.prompts")
    mine.prompts.mine, mine.prompts.WORDING = mine, "first"
    first = fingerprint(expert)
    mine.prompts.WORDING = "second"

    assert fingerprint(expert)[0] != first[0] and first[1] == []
    expert.held = mine.prompts
    assert fingerprint(expert)[1] == ["held (a module)"]


def test_a_folder_that_knows_a_part_by_name_alone_goes_on_and_says_so(case, tmp_path):
    run(case, tmp_path, router=One("neurology"))
    info = json.loads((tmp_path / "run.json").read_text())
    del info["versions"]["own router"]
    (tmp_path / "run.json").write_text(json.dumps(info))

    with pytest.warns(UserWarning, match="own router by name alone"):
        assert run(case, tmp_path, router=One("neurology")).summary.failed == 0


class Warm(FakeListChatModel):
    temperature: float


def test_a_langchain_model_at_another_temperature_does_not_get_the_old_results(case, tmp_path):
    replies = [json.dumps(opinion("Frostbite") | conclusion("Frostbite"))]
    run(case, tmp_path, Warm(responses=replies, temperature=0))
    run(case, tmp_path, Warm(responses=replies, temperature=0))

    with pytest.raises(InputError, match="own model for the experts was"):
        run(case, tmp_path, Warm(responses=replies, temperature=1))


def test_a_pickled_router_gives_the_same_answer(panel, case):
    router = panel(router=One("neurology"), limits={"max_calls": 9})

    assert pickle.loads(pickle.dumps(router)).diagnose(case) == router.diagnose(case)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("with_model", [False, True])
def test_a_used_router_works_in_a_forked_child(panel, server, case, with_model):
    server.delay = 0.02
    router = panel(concurrency=1) if with_model else ExpertRouter(seek=True)
    expected, forking = router.diagnose(case), multiprocessing.get_context("fork")
    answers = forking.Queue()
    child = forking.Process(target=lambda: answers.put(router.diagnose(case)), daemon=True)
    child.start()
    try:
        assert answers.get(timeout=120) == expected
    finally:
        child.kill()
