"""Models given as LangChain chat models."""

from langchain_core.language_models import BaseChatModel

from expert_router.errors import ModelError
from expert_router.llm.transport import Reply, Request


class LangChainTransport:
    """The model is used as its owner set it up. The prompt alone asks for the schema."""

    def __init__(self, model: BaseChatModel) -> None:
        self._model = model
        named = getattr(model, "model_name", None) or getattr(model, "model", None)
        self.name = type(model).__name__ + (f":{named}" if isinstance(named, str) else "")

    def sees_images(self) -> bool | None:
        return (self._model.profile or {}).get("image_inputs")

    async def send(self, request: Request) -> Reply:
        try:
            message = await self._model.ainvoke(request.messages)
        except Exception as error:  # Each integration raises its own kinds.
            raise ModelError(f"{self.name}: {type(error).__name__}: {error}") from error
        usage = message.usage_metadata
        return Reply(
            text=str(message.text),
            finish_reason=str(message.response_metadata.get("finish_reason") or "stop"),
            prompt_tokens=usage["input_tokens"] if usage else 0,
            completion_tokens=usage["output_tokens"] if usage else 0,
            cost=None,
        )
