"""An entailment model's second look at paired findings, for long text."""

from collections.abc import Sequence
from dataclasses import replace

from expert_router.core.errors import InputError
from expert_router.eval.scoring.statements import Statement
from expert_router.knowledge.ontology.sameness.pairing import Pairs
from expert_router.text.encoder import load_pretrained, needing_torch

_SHARE = 0.5


class Entailment:
    def __init__(self, name: str) -> None:
        with needing_torch(name):
            from sentence_transformers import CrossEncoder

        self._model = load_pretrained(CrossEncoder, name)
        labels = {str(label).lower(): number for number, label in self._model.model.config.id2label.items()}
        if "entailment" not in labels:
            raise InputError(f"{name} is not an entailment model: its labels are {', '.join(labels)}.")
        self._entailment = int(labels["entailment"])

    def __call__(self, predicted: Sequence[Statement], reference: Sequence[Statement], pairs: Pairs) -> Pairs:
        """Half of each credit becomes the chance that the partner's sentence entails the fact."""
        doubtful = [place for place, pair in pairs.items() if pair.relation == "similar"]
        if not doubtful:
            return pairs
        questions = [
            question
            for row, column in doubtful
            for question in (
                (reference[column].sentence, _claim(predicted[row])),
                (predicted[row].sentence, _claim(reference[column])),
            )
        ]
        answers = self._model.predict(questions, apply_softmax=True, show_progress_bar=False)
        chances = answers[:, self._entailment].reshape(-1, 2).round(2).tolist()
        return pairs | {
            place: replace(
                pairs[place],
                precision=(1 - _SHARE) * pairs[place].precision + _SHARE * borne_out,
                recall=(1 - _SHARE) * pairs[place].recall + _SHARE * stated,
                reason=f"{pairs[place].reason}; entailed at {stated:.0%}",
            )
            for place, (borne_out, stated) in zip(doubtful, chances, strict=True)
        }


def _claim(statement: Statement) -> str:
    return f"No {statement.text}" if statement.is_denied else statement.text
