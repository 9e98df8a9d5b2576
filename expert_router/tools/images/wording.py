"""A model's output in words that an expert and the knowledge base both take as they are meant.

Only the findings and diseases that an output names move the ranking, so a label needs its full name:
"Pleural_Effusion" is read, and "MEL" is not.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.text.cues import Status

LIKELY = 0.5
"""The score from which a label is stated as a finding."""
LIKELY_AMONG_RIVALS = 0.7
"""Where labels share one score, a half may be a coin toss."""
UNLIKELY = 0.2
"""The score under which it is called unlikely. Only a likely label counts in the ranking."""

_WORD = re.compile(r"[^\W_]+")
_LONGEST_LABEL = 100


def plain_label(label: str) -> str:
    return " ".join(label.replace("_", " ").split())[:_LONGEST_LABEL]


def boxed(box: Iterable[float], colour: str) -> str:
    """As a word of its own, a colour would count towards diseases that are red or yellow."""
    return f"Box [{', '.join(f'{edge:.2f}' for edge in box)}], drawn{colour.title()}."


@dataclass(frozen=True)
class OutputWording:
    knowledge: KnowledgeBase

    def mark(self, model: str, image: str) -> str:
        """Many a model is named after the disease that it looks for, which the patient need not have."""
        return self._line("Unchecked guess of the image model ", model, f" for {image}.", "model")

    def scored(self, label: str, score: float, likely: float = LIKELY) -> str:
        label, end = plain_label(label), f" (score {score:.2f})."
        if score >= likely:
            return f"Likely: {label}{end}"
        if score >= UNLIKELY:
            return self._line("Uncertain: ", label, end, "label")
        # The doubt may stop short in a long label, and "no pneumonia" would still be read as a denial.
        return self._line("Unlikely: ", label, end, "label", allowed=Status.UNLIKELY)

    def _line(self, start: str, name: str, end: str, kind: str, allowed: Status | None = None) -> str:
        """A name that would be read as a finding becomes one word, such as `modelChestPneumonia`."""
        [passage] = self.knowledge.read([start + name + end]).passages
        if any(mention.status != allowed for mention in passage.mentions):
            name = kind + "".join(word[0].upper() + word[1:] for word in _WORD.findall(name))
        return start + name + end
