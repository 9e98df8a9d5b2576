"""Keeping keys and servers' addresses out of what is shown. Servers echo both in their errors."""

import re
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from expert_router.core.opinion import Opinion
from expert_router.core.results import Result
from expert_router.llm.faults import without_secrets
from expert_router.runs.grades import Grade
from expert_router.runs.info import RunInfo

_ADDRESS = re.compile(r"https?://[^\s\"']+")
_HIDDEN = "[address]"
_REMEMBERED = 256


class Privacy:
    def __init__(self, info: RunInfo) -> None:
        self._info = info
        addresses = _ADDRESS.findall(" ".join([info.settings.model_dump_json(), *info.versions.values()]))
        hosts = {host for address in addresses for host in _hosts(address)}
        self._hosts = sorted(hosts, key=len, reverse=True)
        self.error = lru_cache(_REMEMBERED)(self._error)
        """For errors, notes and the names of models, which come again and again."""

    def reply(self, text: str) -> str:
        """A model's own words keep any other address, such as that of a paper."""
        for host in self._hosts:
            text = text.replace(host, _HIDDEN)
        return without_secrets(text) if text else text

    def _error(self, text: str) -> str:
        return self.reply(_ADDRESS.sub(_HIDDEN, text))

    def result(self, result: Result) -> Result:
        """With its errors and its opinions' steps cleaned."""
        stages = tuple(
            stage.model_copy(
                update={
                    "failures": tuple(
                        f.model_copy(update={"cause": self.error(f.cause)}) for f in stage.failures
                    ),
                    "opinions": tuple(map(self._opinion, stage.opinions)),
                    "routing": tuple(
                        r.model_copy(update={"note": self.error(r.note)}) for r in stage.routing
                    ),
                }
            )
            for stage in result.stages
        )
        return result.model_copy(update={"status": self.error(result.status), "stages": stages})

    def _opinion(self, opinion: Opinion) -> Opinion:
        steps = tuple(step.model_copy(update={"text": self.reply(step.text)}) for step in opinion.steps)
        return opinion.model_copy(update={"steps": steps}) if steps else opinion

    def grade(self, grade: Grade) -> Grade:
        """With a judge's errors cleaned."""
        scores = {"score": grade.score, "diagnosis_score": grade.diagnosis_score}
        return grade.model_copy(
            update={
                name: score.model_copy(update={"note": self.error(score.note)})
                for name, score in scores.items()
                if score and score.note
            }
        )

    def settings(self) -> dict[str, Any]:
        return dict(self._cleaned(self._info.settings.model_dump(mode="json")))

    def versions(self) -> dict[str, str]:
        return dict(self._cleaned(self._info.versions))

    def _cleaned(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._cleaned(v) for name, v in value.items() if not name.endswith("api_base")}
        if isinstance(value, list):
            return [self._cleaned(part) for part in value]
        return self.error(value) if isinstance(value, str) else value


def _hosts(address: str) -> list[str]:
    """With its port and without. A bare name, such as "ollama", may also be a word or a model's name."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return []
    return [host for host in (parts.netloc, parts.hostname or "") if "." in host or ":" in host]
