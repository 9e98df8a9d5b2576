"""The `knowledge` tool: HPO and Mondo, from findings to diseases and back.

The frequencies are the ranker's, and are rough: a finding that HPO gives no frequency, or that comes from a
definition or a related disease, has an assumed one.
"""

import hashlib
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, StringConstraints

from expert_router.core.background import compute_aside
from expert_router.core.case import Evidence
from expert_router.core.display import percent
from expert_router.core.errors import InputError
from expert_router.core.opinion import Citation
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.knowledge.ranker.ranking import shipped_weights
from expert_router.tools.tool import Options, Tool, ToolError, ToolOutput, ToolScope

_DISEASES, _FINDINGS, _NEAR_NAMES, _CLUES = 10, 40, 5, 6
_DEFINITION_CHARACTERS = 900
_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
_Names = Annotated[list[_Name], BeforeValidator(lambda said: [said] if isinstance(said, str) else said)]


class Findings(BaseModel):
    findings: _Names = Field(min_length=1, description="Signs, symptoms and results, each in a few words.")
    absent: _Names = Field(default=[], description="Findings that were looked for and not found.")


class Disease(BaseModel):
    disease: _Name = Field(description="Its English name, or its MONDO id.")


def _citation(ontology: Ontology, disease: int) -> Citation:
    name = ontology.ids[disease]
    address = f"https://monarchinitiative.org/{name}" if name.startswith("MONDO:") else ""
    return Citation(id=name, title=ontology.labels[disease], address=address)


def _diseases(knowledge: KnowledgeBase, asked: Findings) -> ToolOutput:
    ontology = knowledge.ontology

    def worded(finding: str) -> str:
        return finding if (number := ontology.finding(finding)) is None else ontology.labels[number]

    texts = [*map(worded, asked.findings), *(f"No {worded(finding)}" for finding in asked.absent)]
    # Not `recall.assess`: the output is cached for every case, so no case's library may shape it.
    assessment = knowledge.assess(Evidence(text=text) for text in texts)
    reading, leads = assessment.reading, assessment.best(_DISEASES)
    unknown = [text for text, passage in zip(texts, reading.passages, strict=True) if not passage.mentions]
    words = [word for passage in reading.passages for sentence in passage.affirmed for word in sentence]
    if len(unknown) == len(texts) and not knowledge.index.vocabulary.weighted([words]).nnz:
        raise ToolError("None of these findings is known. Give each in plain medical English.")
    read = [
        *(ontology.labels[f] for f in reading.present),
        *(f"no {ontology.labels[f]}" for f in reading.absent),
    ]
    lines = [f"Read as: {'; '.join(read)}."] * bool(read)
    lines += [f"Matched only by their words: {'; '.join(unknown)}."] * bool(unknown)
    for disease, clues in zip(leads, assessment.clues(leads), strict=True):
        sides = zip(("fits", "against"), clues, strict=True)
        grounds = "".join(
            f"; {side}: {', '.join(c.text for c in own[:_CLUES])}" for side, own in sides if own
        )
        chance = percent(float(assessment.probabilities[disease]))
        lines.append(f"[{ontology.ids[disease]}] {ontology.labels[disease]}, {chance}{grounds}")
    return ToolOutput("\n".join(lines), found=tuple(_citation(ontology, disease) for disease in leads))


def _meant(knowledge: KnowledgeBase, name: str) -> list[int]:
    ontology = knowledge.ontology
    if (
        number := ontology.numbers.get(name.strip("[]").upper(), ontology.disease_count)
    ) < ontology.disease_count:
        return [number]
    if diseases := ontology.link(name):
        return diseases
    assessment = knowledge.assess([Evidence(text=name)])
    words = [word for sentence in assessment.reading.passages[0].affirmed for word in sentence]
    near = assessment.best(_NEAR_NAMES) if knowledge.index.vocabulary.weighted([words]).nnz else []
    hint = f" The nearest are: {'; '.join(ontology.labels[disease] for disease in near)}." * bool(near)
    raise ToolError(f"No disease is named {name!r}.{hint}")


def _findings(knowledge: KnowledgeBase, asked: Disease) -> ToolOutput:
    ontology, index = knowledge.ontology, knowledge.index
    disease, *others = _meant(knowledge, asked.disease)
    frequencies = index.direct[:, [disease]].toarray().ravel()
    listed = sorted(np.flatnonzero(frequencies), key=lambda f: (-frequencies[f], -index.information[f], f))
    shown = "; ".join(f"{ontology.labels[f]} {percent(float(frequencies[f]))}" for f in listed[:_FINDINGS])
    parts = {
        "The name also fits": [f"[{ontology.ids[d]}] {ontology.labels[d]}" for d in others[:_NEAR_NAMES]],
        "Genes": sorted(gene for gene, diseases in ontology.genes.items() if disease in diseases)[:20],
        "Not features": [ontology.labels[f] for f in index.excluded[:, [disease]].nonzero()[0][:10]],
    }
    rest = f" ({len(listed) - _FINDINGS} rarer ones are left out)" * (len(listed) > _FINDINGS)
    lines = [
        f"[{ontology.ids[disease]}] {ontology.labels[disease]}",
        ontology.definitions[disease][:_DEFINITION_CHARACTERS],
        *(f"{title}: {'; '.join(names)}." for title, names in parts.items() if names),
        f"Findings, with the rough share of patients who have each: {shown}{rest}."
        if listed
        else "No findings are recorded for it.",
    ]
    return ToolOutput("\n".join(filter(None, lines)), found=(_citation(ontology, disease),))


def knowledge_tools(options: Options, knowledge: KnowledgeBase) -> list[Tool]:
    if options:
        raise InputError("The tool knowledge takes no options. Name your own files with --knowledge.")

    async def diseases(asked: Findings, scope: ToolScope) -> ToolOutput:
        return await compute_aside(_diseases, knowledge, asked)

    async def findings(asked: Disease, scope: ToolScope) -> ToolOutput:
        return await compute_aside(_findings, knowledge, asked)

    sources = repr((knowledge.ontology.versions, shipped_weights()))
    tool = partial(Tool, identity=hashlib.sha256(sources.encode()).hexdigest())
    return [
        tool(
            "knowledge_diseases",
            "List the ten diseases that best fit some findings, from HPO and Mondo. It is strong on rare and "
            "genetic disease, and weak on everyday disease.",
            Findings,
            diseases,
        ),
        tool(
            "knowledge_findings",
            "Give a disease's definition, genes and findings, with how often each finding occurs.",
            Disease,
            findings,
        ),
    ]
