"""Saying at the end of a run that its cases, though finished, went without what their tools should give."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator

from expert_router.core.results import Result
from expert_router.core.tool_call import ToolCall
from expert_router.runs.folder import RunFolder


def _calls(result: Result) -> Iterator[ToolCall]:
    for stage in result.stages:
        yield from stage.tool_calls
        yield from (call for opinion in stage.opinions for call in opinion.tool_calls)
        yield from (call for failure in stage.failures for call in failure.tool_calls)


def _cases(count: int) -> str:
    return f"{count:,} case{'s' * (count != 1)}"


def warn_of_tool_faults(folder: RunFolder) -> None:
    if not (names := [str(tool["name"]) for tool in folder.info().tools]):
        return
    made, shortened = Counter[str](), set[str]()
    causes, cases = defaultdict[str, Counter[str]](Counter), defaultdict[str, set[str]](set)
    for result in folder.results():
        for call in _calls(result):
            made[call.tool] += 1
            if call.error:
                causes[call.tool][call.error] += 1
                cases[call.tool].add(result.case_id)
            if call.shortened_to is not None:
                shortened.add(result.case_id)
    again = (
        f"They count as finished. To run them again once that is mended, remove {folder.results_file} and "
        "run the same again: replies that do not change come from the cache, unless that is off."
    )
    for name in names:
        if 2 * (failed := causes[name].total()) > made[name]:
            [(cause, _)] = causes[name].most_common(1)
            warnings.warn(
                f"{failed:,} of {made[name]:,} calls of {name} failed, in {_cases(len(cases[name]))}. "
                f"{again} The commonest cause: {cause}",
                stacklevel=3,
            )
    if shortened:
        warnings.warn(
            f"In {_cases(len(shortened))}, what tools gave was shortened or left out, as the model's context "
            f"is too small for it. {again}",
            stacklevel=3,
        )
