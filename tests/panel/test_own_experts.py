"""What a user's own expert is lent, and what it is spared."""

from typing import Literal

import pytest
from model_server import Answer, agreeable
from pydantic import BaseModel, Field, RootModel

from expert_router import Case, ExpertRouter, InputError, LimitError
from expert_router.protocols import Decision, Hypothesis, Opinion, Profile, Routing

COLD = Profile(id="cold", field="cold injury")


class Finding(BaseModel):
    title: str = Field(description="the diagnosis")
    side: Literal["left", "right"]
    parts: list["Finding"] = []


class OnlyCold:
    async def route(self, situation):
        return Routing(experts=["cold"])


def holding(name, **fields):
    return Opinion(hypotheses=[Hypothesis(name=name, probability=0.9)], **fields)


class Asks:
    profile = COLD

    async def consult(self, brief, context):
        first = await context.ask(f"Think about: {brief.evidence[-1].text}")
        return holding((await context.ask(f"Name it: {first}", Finding)).title)


def answers(request):
    if request.prompt.startswith("Think"):
        return f"Thought {len(request.prompt)}"
    return (
        {"title": "Chilblains", "side": "left"} if request.prompt.startswith("Name") else agreeable(request)
    )


@pytest.fixture
def asking(panel, server):
    server.respond = answers
    return lambda **settings: panel(experts=[Asks()], router=OnlyCold(), **settings)


def test_its_calls_are_counted_kept_and_cached(asking, server, case, tmp_path):
    first = asking().run([case], tmp_path / "one", cache=tmp_path / "cache", progress=False)
    again = asking().run([case], tmp_path / "two", cache=tmp_path / "cache", progress=False)

    assert first.results[0].stages[0].differential[0].name == "Chilblains"
    assert first.results[0].usage.calls == len(server.requests) == 5
    assert [call.role for call in first.ledger()] == ["cold"] * 4 + ["conclusion"]
    assert again.results[0].usage.cached == 5


def test_a_text_prompt_is_told_the_form_of_its_reply(asking, server, case):
    asking().diagnose(case)

    plain, typed = server.requests[:2]
    assert "response_format" not in plain.body
    assert typed.prompt.endswith('{"title": "the diagnosis", "side": "left or right", "parts": ["parts"]}')


def test_its_calls_are_capped(asking, server, case, tmp_path):
    with pytest.raises(LimitError):
        asking(limits={"max_calls": 3}).run([case], tmp_path / "run", progress=False)
    assert len(server.requests) == 3

    [result] = asking(max_calls_per_case=4).run([case], tmp_path / "each", progress=False).results
    assert "cap on calls" in result.status
    assert result.usage.calls == 3


def test_text_that_was_cut_off_is_no_answer(asking, server, case, tmp_path):
    server.respond = lambda request: Answer("It may be", finish_reason="length")

    assert "cut off" in asking().run([case], tmp_path, progress=False).results[0].status


def test_asking_without_a_model_says_so(case):
    with pytest.raises(InputError, match="cold asks a model, and the panel has none"):
        ExpertRouter(experts=[Asks()], router=OnlyCold()).diagnose(case)


async def brief_alone(brief):
    return holding("no context")


async def with_an_option(brief, verbose=False):
    return holding(f"verbose {verbose}")


async def by_another_name(brief, lent, /):
    return holding(f"asks {callable(lent.ask)}")


async def by_keyword(brief, *, context=None):
    return holding(f"asks {callable(context.ask)}")


@pytest.mark.parametrize(
    ("consult", "said"),
    [
        (brief_alone, "no context"),
        (with_an_option, "verbose False"),
        (by_another_name, "asks True"),
        (by_keyword, "asks True"),
    ],
)
def test_only_an_expert_that_takes_a_context_is_given_one(case, consult, said):
    expert = Asks()
    expert.consult = consult

    assert ExpertRouter(experts=[expert], router=OnlyCold()).diagnose(case).diagnosis == said


def test_an_estimate_counts_it_without_calling_it(panel, server, case):
    consulted = []

    class Costly:
        profile = COLD

        async def consult(self, brief):
            consulted.append(brief)
            return holding("Frostbite")

    assert panel(experts=[Costly()], router=OnlyCold()).estimate([case]).calls == 3
    assert consulted == server.requests == []


def test_a_blocking_call_inside_it_raises_and_an_awaited_one_works(case):
    inner = ExpertRouter()

    class Blocks:
        profile = COLD

        async def consult(self, brief):
            return holding(inner.diagnose(case).diagnosis)

    class Awaits(Blocks):
        async def consult(self, brief):
            return holding((await inner.adiagnose(case)).diagnosis)

    with pytest.raises(InputError, match="wait for itself"):
        ExpertRouter(experts=[Blocks()], router=OnlyCold()).diagnose(case)
    outer = ExpertRouter(experts=[Awaits()], router=OnlyCold())
    assert outer.diagnose(case).diagnosis == inner.diagnose(case).diagnosis


def test_it_reads_the_evidences_data_which_no_prompt_holds(panel, server):
    class Computes:
        profile = COLD

        async def consult(self, brief):
            low = brief.evidence[0].data["celsius"] < 35
            return holding("Hypothermia" if low else "Well", decisions=[Decision(kind="plan", name="Rewarm")])

    case = Case(id="1", stages=[[{"text": "He is cold.", "data": {"celsius": 31.25}}]])
    [stage] = panel(experts=[Computes()], router=OnlyCold()).diagnose(case).stages

    assert (stage.differential[0].name, stage.decisions[0].name) == ("Hypothermia", "Rewarm")
    assert "31.25" not in server.requests[0].prompt


def test_what_it_does_to_the_data_stays_with_it(panel):
    class Meddles:
        profile = COLD

        async def consult(self, brief):
            brief.evidence[0].data["celsius"].append(99)
            return holding("Hypothermia")

    case = Case(id="1", stages=[[{"text": "He is cold.", "data": {"celsius": [31]}}]])
    [stage] = panel(experts=[Meddles()], router=OnlyCold()).diagnose(case).stages

    assert stage.evidence[0].data == {"celsius": [31]}


@pytest.mark.parametrize(
    ("asked", "cause"),
    [(([("user", "Hello")],), '"role" and a "content"'), (("Hello", RootModel[list[str]]), "named fields")],
)
def test_a_question_in_the_wrong_form_is_refused_at_once(panel, server, case, asked, cause):
    class Fumbles:
        profile = COLD

        async def consult(self, brief, context):
            await context.ask(*asked)

    with pytest.raises(InputError, match=cause):
        panel(experts=[Fumbles()], router=OnlyCold()).diagnose(case)
    assert not server.requests
