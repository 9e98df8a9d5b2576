"""Models given as LangChain chat models."""

from langchain_core.language_models import BaseChatModel

from expert_router.llm.transport import Price, Reply, Request

_FINISH_REASONS = {"max_tokens": "length", "refusal": "content_filter", "safety": "content_filter"}
"""LangChain passes on each provider's own word."""


class LangChainTransport:
    """The model is used as its owner set it up. The prompt alone asks for the schema."""

    def __init__(self, model: BaseChatModel) -> None:
        self._model = model
        self.address: str | None = None
        named = getattr(model, "model_name", None) or getattr(model, "model", None)
        self.name = type(model).__name__ + (f":{named}" if isinstance(named, str) else "")

    def sees_images(self) -> bool | None:
        return (self._model.profile or {}).get("image_inputs")

    def price(self) -> Price | None:
        return None

    async def send(self, request: Request, max_tokens: int) -> Reply:
        message = await self._model.ainvoke(request.messages)
        usage, facts = message.usage_metadata, message.response_metadata
        ending = str(facts.get("finish_reason") or facts.get("stop_reason") or "stop").lower()
        return Reply(
            text=str(message.text),
            finish_reason=_FINISH_REASONS.get(ending, ending),
            prompt_tokens=usage["input_tokens"] if usage else 0,
            completion_tokens=usage["output_tokens"] if usage else 0,
            served_by=str(facts.get("model_name") or self.name),
        )
