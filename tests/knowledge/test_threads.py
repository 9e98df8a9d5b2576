"""The number of threads changes no bit of what the knowledge base gives."""

from itertools import product
from random import Random

from threadpoolctl import threadpool_info, threadpool_limits

from expert_router.knowledge.ontology.concepts import load_ontology
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.knowledge.ranker.features import disease_features
from expert_router.knowledge.ranker.index import load_index


def test_the_index_is_compiled_the_same(tmp_path, monkeypatch):
    words, luck = (
        ["".join(letters) for letters in product("bdkmpt", "aiou", "bdkmpt", "aou", "bk")],
        Random(0),
    )
    diseases = "".join(
        f"[Term]\nid: MONDO:{n}\nname: {' '.join(luck.sample(words, 8))}\nis_a: MONDO:0700096\n\n"
        for n in range(600)
    )
    head = "format-version: 1.2\ndata-version: releases/2031-01-01\n\n[Term]\n"
    (tmp_path / "mondo.obo").write_text(f"{head}id: MONDO:0700096\nname: human disease\n\n{diseases}")
    findings = "id: HP:0000118\nname: Abnormality\n\n[Term]\nid: HP:1\nname: Gout\nis_a: HP:0000118\n"
    (tmp_path / "hp.obo").write_text(head + findings)
    (tmp_path / "phenotype.hpoa").write_text(
        "database_id\tdisease_name\tqualifier\thpo_id\tfrequency\nOMIM:1\thuman disease\t\tHP:1\t9/10\n"
    )
    (tmp_path / "genes_to_phenotype.txt").write_text("gene_symbol\tdisease_id\n")
    topics = set()
    for threads in (1, 2):
        monkeypatch.setenv("EXPERT_ROUTER_CACHE", str(tmp_path / str(threads)))
        with threadpool_limits(threads):
            topics.add(load_index.__wrapped__(load_ontology(Sources.in_folder(tmp_path))).topics.tobytes())

    assert len(topics) == 1


def test_evidence_is_weighed_the_same_and_the_callers_limit_is_kept(examples):
    knowledge, features = load_knowledge(Sources.packaged()), set()
    evidence = knowledge.read([item.text for stage in examples[0].stages for item in stage.evidence])
    for threads in (1, 2, 3):
        with threadpool_limits(threads):
            before = threadpool_info()
            features.add(b"".join(map(bytes, disease_features(knowledge.index, evidence, {}).values())))
            assert threadpool_info() == before

    assert len(features) == 1
