"""The reader of this package's own case format."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from expert_router.cases.readers.case_columns import usual_heading
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import OUTCOME_KEYS, ReadOptions
from expert_router.cases.readers.outcome_answers import (
    AnswerColumn,
    death_in_words,
    named_answer,
    question_heading,
    usual_answers,
)
from expert_router.core.articles import names_article
from expert_router.core.case import Case, StageReference, yes_or_no
from expert_router.core.errors import InputError
from expert_router.core.settings import outcome_named
from expert_router.files.tables import heading_key
from expert_router.files.tables.records import PlacedRecord, by_heading_key

_PARTS = {"outcome": "happened", "question": "question"}
_SPELT = {heading_key(field): field for field in StageReference.model_fields}


def is_staged(record: object) -> bool:
    return isinstance(record, dict) and any(heading_key(str(key)) == "stages" for key in record)


def read_staged(records: Sequence[PlacedRecord], options: ReadOptions, folder: Path | None) -> LoadedCases:
    """Read every record as a case with its stages, or refuse them all."""
    options.refuse_unless("--column", source="cases that list their stages")
    if unusable := sorted(options.columns.keys() - {*Case.model_fields, *OUTCOME_KEYS}):
        raise InputError(f"--column cannot name the {unusable[0]} of cases that list their stages.")
    loaded = LoadedCases(
        "cases that list their stages", remedy=f"A case's keys are {', '.join(Case.model_fields)}."
    )
    loaded.outcome_names = options.outcome_names
    for _, where, record in records:
        if not isinstance(record, dict):
            raise InputError(
                f"{where}: a case should be an object with 'id' and 'stages', not {record!r:.40}."
            )
        written = {str(key): value for key, value in record.items()}
        keys = _keys_of_fields(list(written), options, where)
        metadata = written[keys["metadata"]] if "metadata" in keys else None
        if not isinstance(metadata, dict | None):
            del keys["metadata"]
        if "article" in keys and not _may_be_an_article(written[keys["article"]], options):
            del keys["article"]
        if "outcomes" in keys and not (options.outcome or _are_outcomes(written[keys["outcomes"]])):
            del keys["outcomes"]
        free = [key for key in written if key not in keys.values()]
        answer = _answer_key(free, options, where)
        beside_stages = {
            "outcome": answer and answer.heading,
            "question": _question_key(free, options, where),
        }
        keys |= {field: key for field, key in beside_stages.items() if key in free and key}
        loaded.used |= {key: field for field, key in keys.items()}
        loaded.leave_out(written.keys() - keys.values())
        fields = {field: written[key] for field, key in keys.items() if field != "metadata"}
        outcomes = _outcomes(fields.pop("outcomes", None), options.outcome, where)
        if answer and "outcome" in fields:
            fields["outcome"] = _answered(_tidied(fields["outcome"], where), answer, where)
        if beside := {part: fields.pop(key) for key, part in _PARTS.items() if key in fields}:
            outcomes = _with_outcome(outcomes, options.outcome or "", beside)
        fields = {field: _tidied(value, where) for field, value in fields.items()}
        loaded.add(fields | {"metadata": _as_texts(metadata), "outcomes": outcomes}, where, folder)
    for field, name in options.columns.items():
        if field not in loaded.used.values():
            raise InputError(f"{records[0].where}: no case has the key {name!r}.")
    return loaded


def _keys_of_fields(keys: Sequence[str], options: ReadOptions, where: str) -> dict[str, str]:
    spellings = by_heading_key({key: key for key in keys}, where)
    found = {}
    for field in Case.model_fields:
        key = spellings.get(heading_key(options.columns.get(field, field)))
        if key is None and field in ("id", "reference") and field not in options.columns:
            key = usual_heading(field, keys, where)
        if key is not None:
            found[field] = key
    return found


def _answer_key(keys: Sequence[str], options: ReadOptions, where: str) -> AnswerColumn | None:
    """A case may hold the task's outcome and its question as a table's row does."""
    if not options.outcome:
        return None
    if "outcome" in options.columns:
        return named_answer(options.outcome, options.columns["outcome"], keys)
    return next(iter(usual_answers(options.outcome, keys, where)), None)


def _question_key(keys: Sequence[str], options: ReadOptions, where: str) -> str | None:
    if name := options.columns.get("question"):
        return next((key for key in keys if heading_key(key) == heading_key(name)), None)
    return question_heading(options.outcome, keys, where) if options.outcome else None


def _answered(value: object, answer: AnswerColumn, where: str) -> object:
    if isinstance(value, dict):
        return value | {"happened": answer.happened(value.get("happened"), where)}
    return answer.happened(value, where)


def _are_outcomes(value: object) -> bool:
    """Files also tell under that key, in words or numbers of their own, how the patient fared."""
    if not isinstance(value, dict):
        return value is None
    parts = (
        heading_key(str(key)) for outcome in value.values() if isinstance(outcome, dict) for key in outcome
    )
    if not {"happened", "question"}.isdisjoint(parts):
        return True
    try:
        for outcome in value.values():
            yes_or_no(outcome)
    except ValueError:
        return False
    return None not in (names := {outcome_named(str(name)) for name in value}) and len(names) == len(value)


def _outcomes(value: object, task: str | None, where: str) -> Any:
    """Unlike other keys, their names keep their spaces."""
    if not isinstance(value, dict):
        return value
    outcomes = {str(name): _tidied(outcome, where) for name, outcome in value.items()}
    in_words = {
        name: death_in_words(outcomes[name], task) for name in outcomes if outcome_named(name) == task
    }
    return outcomes | {name: died for name, died in in_words.items() if died is not None}


def _with_outcome(outcomes: Any, name: str, parts: dict[str, Any]) -> Any:
    """What `outcomes` says itself comes first."""
    if not isinstance(outcomes, dict | None):
        return outcomes
    outcomes = dict(outcomes or {})
    key = next((key for key in outcomes if outcome_named(key) == name), name)
    given = outcomes.get(key, {})
    if isinstance(whole := parts.get("happened"), dict):
        parts = parts | {"happened": None} | whole
    return outcomes | {key: parts | (given if isinstance(given, dict) else {"happened": given})}


def _may_be_an_article(value: object, options: ReadOptions) -> bool:
    """Files also keep an article's text under that key."""
    if value in (None, "") or "article" in options.columns:
        return True
    return isinstance(value, str | int | float) and names_article(str(value))


def _as_texts(metadata: object) -> dict[str, str]:
    values = metadata.items() if isinstance(metadata, dict) else ()
    return {
        str(key): value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        for key, value in values
        if value is not None
    }


def _tidied(value: Any, where: str) -> Any:
    """Keys in lower case, and whole numbers as they were before a data frame made them floats."""
    if isinstance(value, dict):
        keyed = by_heading_key(value, where).items()
        return {_SPELT.get(key, key): part if key == "data" else _tidied(part, where) for key, part in keyed}
    if isinstance(value, list):
        return [_tidied(item, where) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
