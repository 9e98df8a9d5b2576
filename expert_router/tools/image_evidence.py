"""What image models say of arriving images, as evidence that knowledge experts can read."""

from collections.abc import Sequence

from expert_router.core.case import Evidence
from expert_router.core.staging import NumberedEvidence, numbered
from expert_router.core.tool_call import IMAGE_MODEL, ToolCall
from expert_router.tools.use import ToolUse

_Numbered = tuple[NumberedEvidence, ...]


async def with_images_read(
    tools: Sequence[str], known: _Numbered, new: _Numbered
) -> tuple[_Numbered, tuple[ToolCall, ...]]:
    """`new` followed by what each tool says of each of its images, and the calls that were made."""
    asked = [(tool, {"image": item.id}) for item in new if item.image for tool in tools]
    if not asked:
        return new, ()
    use = ToolUse("images", tuple(tools), known + new, len(asked))
    await use.round(asked)
    said = [Evidence(modality=IMAGE_MODEL, text=call.output) for call in use.calls if call.output.strip()]
    return new + numbered(said, len(known + new), new[-1].stage), tuple(use.calls)
