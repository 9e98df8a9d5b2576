"""LangChain models in the panel, and the panel in LangChain and LangGraph."""

import asyncio
import json
from typing import Any, TypedDict

import pytest
from langchain_core.callbacks import BaseCallbackHandler, UsageMetadataCallbackHandler
from langchain_core.language_models import SimpleChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.runnables import ConfigurableField
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from model_server import Answer, conclusion, opinion

from expert_router import ExpertRouter, InputError, LimitError, ModelError, Result


class Chat(SimpleChatModel):
    temperature: float = 0
    faults: int = 0
    asked: list[Any] = []

    _llm_type = "chat"

    def _call(self, messages, stop=None, run_manager=None, **arguments):
        self.asked.append({"temperature": self.temperature, "stop": stop} | arguments)
        if len(self.asked) <= self.faults:
            raise ValueError("down")
        return json.dumps(opinion("Frostbite") | conclusion("Frostbite"))

    async def _agenerate(self, messages, stop=None, run_manager=None, **arguments):
        return self._generate(messages, stop, **arguments)


class Listener(BaseCallbackHandler):
    def __init__(self):
        self.roles, self.ends, self.errors = [], 0, 0

    def on_chat_model_start(self, serialized, messages, *, metadata, **_):
        self.roles.append(metadata["role"])

    def on_llm_end(self, response, **_):
        self.ends += 1

    def on_llm_error(self, error, **_):
        self.errors += 1


def adjustable(chat):
    return chat.configurable_fields(temperature=ConfigurableField(id="warmth"))


WRAPPERS = {
    "bound": lambda chat, t: chat.bind(temperature=t),
    "retried": lambda chat, t: chat.bind(temperature=t).with_retry(),
    "tagged": lambda chat, t: chat.with_config(tags=["lab"]).bind(temperature=t),
    "with a fallback": lambda chat, t: Chat(faults=9).with_fallbacks([chat.bind(temperature=t)]),
    "configured": lambda chat, t: adjustable(chat).with_config(configurable={"warmth": t}),
}


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_a_wrapped_model_is_used_and_known_by_what_is_bound(wrap, case, tmp_path):
    runs = [
        ExpertRouter(wrap(Chat(), temperature), strategy="single").run(
            [case], tmp_path / str(number), cache=tmp_path / "cache.sqlite", progress=False
        )
        for number, temperature in enumerate([0.2, 0.9, 0.2])
    ]

    assert [(run.results[0].diagnosis, run.summary.usage.cached) for run in runs] == [
        ("Frostbite", cached) for cached in (0, 0, 1)
    ]
    with pytest.raises(InputError, match="own model for the experts was"):
        ExpertRouter(wrap(Chat(), 0.9), strategy="single").run([case], runs[0].path)


def test_bound_arguments_reach_the_model_and_count_in_the_cap(case):
    def router(longest):
        limits = {"prices": {"Chat": (0, 1000)}, "max_cost": 1}
        return ExpertRouter(chat.bind(max_tokens=longest, stop=["END"]), strategy="single", limits=limits)

    chat = Chat()
    with pytest.raises(LimitError):
        router(2000).diagnose(case)
    router(500).diagnose(case)

    assert chat.asked == [{"temperature": 0, "stop": ["END"], "max_tokens": 500}]


def test_a_chain_and_parameters_are_refused():
    with pytest.raises(InputError, match="not chained"):
        ExpertRouter(Chat() | StrOutputParser())
    with pytest.raises(InputError, match=r"\.bind\(\)"):
        ExpertRouter(Chat(), params={"temperature": 1})


def test_a_repeat_of_a_model_that_does_not_sample_is_warned_of(case):
    with pytest.warns(UserWarning, match="identical requests"):
        ExpertRouter(Chat(), seed=1).estimate([case])


def test_the_runnable_invokes_batches_streams_and_chains(panel, case):
    router = panel(top_k=1)
    runnable, result = router.as_runnable(), router.diagnose(case)

    async def awaited():
        return await runnable.ainvoke(case), [step async for step in runnable.astream(case)]

    assert runnable.invoke(case) == result
    assert list(runnable.stream(case)) == [*result.stages, result]
    assert asyncio.run(awaited()) == (result, [*result.stages, result])
    given = ["Numb toes.", ["Numb toes.", "Blisters."], {"id": "a", "stages": ["Numb toes."]}]
    assert [len(found.stages) for found in runnable.batch(given)] == [1, 2, 1]
    with pytest.raises(InputError, match="not int"):
        runnable.invoke(3)


def test_a_later_link_of_a_chain_gets_the_result_alone(panel, case):
    chain = (lambda _: case) | panel(top_k=1).as_runnable() | (lambda result: result.diagnosis)

    async def streamed():
        return [piece async for piece in chain.astream(None)]

    assert chain.invoke(None) == "Frostbite"
    assert list(chain.stream(None)) == asyncio.run(streamed()) == ["Frostbite"]


@pytest.mark.parametrize("kind", ["LiteLLM", "bare", "wrapped"])
def test_callbacks_see_each_model_call_once(panel, case, kind):
    own, listener = Listener(), Listener()
    chat = Chat() if kind == "bare" else Chat().with_config(callbacks=[own], metadata={"ward": "7"})
    router = panel(top_k=1) if kind == "LiteLLM" else ExpertRouter(chat, top_k=1)
    result = router.as_runnable().invoke(case, {"callbacks": [listener]})
    router.diagnose(case)

    assert listener.roles == [*(stage.experts[0] for stage in result.stages), "conclusion"]
    assert listener.ends == result.usage.calls
    assert own.ends == (2 * result.usage.calls if kind == "wrapped" else 0)


def test_callbacks_see_tokens_and_failures(panel, server, case):
    runnable, tokens, listener = (
        panel(strategy="single").as_runnable(),
        UsageMetadataCallbackHandler(),
        Listener(),
    )
    result = runnable.invoke(case, {"callbacks": [tokens]})
    server.respond = lambda request: Answer(status=400, error={"message": "no"})
    with pytest.raises(ModelError):
        runnable.invoke(case, {"callbacks": [listener]})

    assert tokens.usage_metadata["scripted-as-served"]["input_tokens"] == result.usage.prompt_tokens
    assert (listener.ends, listener.errors) == (0, 1)


class Ward(TypedDict, total=False):
    note: str
    case: Any
    result: Result
    letter: str


def test_the_graph_is_a_node_in_a_checkpointed_graph_of_the_users(panel, server):
    builder = StateGraph(Ward).add_sequence(
        [
            ("admit", lambda state: {"case": state["note"]}),
            ("panel", panel(top_k=1).graph),
            ("write", lambda state: {"letter": f"Likely {state['result'].diagnosis}."}),
        ]
    )
    ward, listener = builder.add_edge(START, "admit").compile(InMemorySaver()), Listener()
    config = {"configurable": {"thread_id": "1"}, "callbacks": [listener]}
    first = ward.invoke({"note": "Numb toes. FIRSTMARK"}, config)
    second = asyncio.run(ward.ainvoke({"note": "White fingers."}, config))

    assert first["letter"] == second["letter"] == "Likely Frostbite."
    assert listener.ends == len(server.requests) == 4
    assert "FIRSTMARK" not in server.requests[-1].prompt


def test_the_graph_runs_alone_and_names_a_missing_case(case):
    router = ExpertRouter()

    assert router.graph.invoke({"case": case}) == {"result": router.diagnose(case)}
    with pytest.raises(InputError, match='the key "case"'):
        router.graph.invoke({"note": "Numb toes."})
