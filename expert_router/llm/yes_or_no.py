"""The chance that a model gives to "yes", from the log-probabilities of its answer's first token.

Such chances are often very near 0 or 1, and need calibrating. A LangChain model gives them only if its owner
set it up with `LOGPROB_PARAMS`.
"""

import math
import re
from bisect import bisect_right
from itertools import accumulate
from typing import Any

from pydantic import BaseModel, PrivateAttr, ValidationInfo, model_validator

LOGPROB_PARAMS = {"logprobs": True, "top_logprobs": 5}
"""Some providers list no more than five."""
_ANSWER = re.compile(r'"answer"\s{0,20}:\s{0,20}"(yes|no)\.?"', re.IGNORECASE)
_AROUND_A_WORD = ' \t\r\n":,▁Ġ'


class YesOrNo(BaseModel):
    """A reply whose field `answer` is yes or no. Log-probabilities are asked for with it."""

    _chance_of_yes: float | None = PrivateAttr(None)

    @property
    def chance_of_yes(self) -> float | None:
        return self._chance_of_yes

    @model_validator(mode="after")
    def _with_chance(self, info: ValidationInfo) -> "YesOrNo":
        self._chance_of_yes = (info.context or {}).get("chance_of_yes")
        return self


def is_yes_or_no(shape: type) -> bool:
    return issubclass(shape, YesOrNo)


def _answer_token(tokens: list[Any]) -> Any:
    """The last answer counts, since a model's thoughts may hold drafts."""
    texts = [token["token"] for token in tokens]
    *_, answer = _ANSWER.finditer("".join(texts))
    return tokens[bisect_right(list(accumulate(map(len, texts))), answer.start(1))]


def _chance(token: Any) -> float | None:
    listed = {
        entry["token"]: math.exp(min(entry["logprob"], 0))
        for entry in [*(token.get("top_logprobs") or ()), token]
    }

    def of(word: str) -> float:
        spellings = ((text.strip(_AROUND_A_WORD).lower(), chance) for text, chance in listed.items())
        return sum(chance for text, chance in spellings if text and word.startswith(text))

    yes, no = of("yes"), of("no")
    # Servers that do not work them out send a lone token, as certain.
    if not yes + no > 0 or [*listed.values()] == [1.0]:
        return None
    # A word that is not listed is no likelier than the last one that is, nor than what they leave over.
    left_over = 1 - sum(listed.values())
    unlisted = min(*listed.values(), left_over if left_over > 1e-6 or len(listed) == 1 else 1)
    yes, no = yes or unlisted, no or unlisted
    return yes / (yes + no)


def chance_of_yes(logprobs: Any) -> float | None:
    """From OpenAI's form of them. None if they are absent, or say nothing of the answer."""
    try:
        given = logprobs.model_dump() if isinstance(logprobs, BaseModel) else logprobs
        return _chance(_answer_token(given["content"]))
    except (AttributeError, LookupError, TypeError, ValueError):
        return None
