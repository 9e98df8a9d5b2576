"""The tools in one expert's hands, for one consultation."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from expert_router.core.errors import ModelError
from expert_router.core.staging import NumberedEvidence
from expert_router.core.tool_call import OWN_ARTICLE, Citation, ToolCall
from expert_router.llm.account import current_account
from expert_router.tools.calling import ToolCaller, ToolReply, ToolRequest

MOST_CALLS_A_ROUND = 5
_TOO_MANY = "It was not run, as the reply made too many calls."


@dataclass
class ToolUse:
    role: str
    allowed: tuple[str, ...]
    evidence: tuple[NumberedEvidence, ...]
    most_calls: int
    calls: list[ToolCall] = field(default_factory=list)
    _begun: int = 0
    _rounds: int = 0

    @property
    def found(self) -> dict[str, Citation]:
        return {citation.id: citation for call in self.calls for citation in call.found}

    @property
    def calls_left(self) -> int:
        return self.most_calls - self._begun

    async def round(
        self, asked: Sequence[tuple[str, Any]], beyond: Sequence[tuple[str, Any]] = ()
    ) -> list[ToolReply]:
        """Run calls side by side. Each is a tool's name and its arguments. Those `beyond` fail unrun."""
        if len(asked) > self.calls_left:
            raise ModelError(
                f"The expert has reached its cap of {self.most_calls} tool calls a consultation."
            )
        self._begun, self._rounds = self._begun + len(asked), self._rounds + 1
        account = current_account()
        shared = {"role": self.role, "allowed": self.allowed, "evidence": self.evidence, "found": self.found}
        requests = [
            ToolRequest.checked(**shared, tool=tool, arguments=arguments, round=self._rounds, refusal=refusal)
            for calls, refusal in ((asked, ""), (beyond, _TOO_MANY))
            for tool, arguments in calls
        ]
        replies = await asyncio.gather(*(cast(ToolCaller, account.caller).use(r, account) for r in requests))
        self.calls += [reply.call for reply in replies]
        account.withheld |= {article: OWN_ARTICLE for reply in replies for article in reply.withheld}
        return replies

    def note_shortened(self, call: ToolCall, characters: int) -> None:
        shortened = call.model_copy(update={"shortened_to": characters})
        self.calls = [shortened if made is call else made for made in self.calls]
