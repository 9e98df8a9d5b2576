"""A knowledge folder, with ontologies small enough to compile at once."""

import json

import pytest

from expert_router import Case, Evidence, ExpertRouter, InputError
from expert_router.knowledge.ontology.formats import read_obo
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge

pytestmark = pytest.mark.filterwarnings("ignore:The profile")


def obo(version, *terms):
    stanzas = (
        f"[Term]\nid: {id}\nname: {name}\n" + (f"is_a: {parent} ! x\n" if parent else "")
        for id, name, parent in terms
    )
    return f"format-version: 1.2\ndata-version: releases/{version}\n\n" + "\n".join(stanzas)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPERT_ROUTER_CACHE", str(tmp_path / "cache"))
    signs = [
        (f"HP:{n}", name, "HP:0000118") for n, name in enumerate(["Green ears", "Blue knees", "Loud elbows"])
    ]
    diseases = [
        (f"MONDO:{n}", f"{name} disease", "MONDO:0700096") for n, name in enumerate(["Aardvark", "Bittern"])
    ]
    files = {
        "hp.obo": obo("2031-01-01", ("HP:0000118", "Phenotypic abnormality", None), *signs),
        "mondo.obo": obo("2031-02-02", ("MONDO:0700096", "human disease", None), *diseases),
        "phenotype.hpoa": "#version\ndatabase_id\tdisease_name\tqualifier\thpo_id\tfrequency\n"
        "OMIM:1\tAardvark disease\t\tHP:0\t9/10\nOMIM:2\tBittern disease\t\tHP:1\t90%\n",
        "genes_to_phenotype.txt": "gene_symbol\tdisease_id\nAAA1\tOMIM:1\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    return tmp_path


def leader(folder, text):
    return (
        ExpertRouter(knowledge=folder, strategy="dense")
        .diagnose(Case(id="1", stages=[text]))
        .differential[0]
        .name
    )


def test_newer_files_replace_the_packaged_ones(folder):
    assert leader(folder, "He has green ears. Pulse 130.") == "Aardvark disease"
    assert leader(folder, "He has blue knees.") == "Bittern disease"


@pytest.mark.parametrize(("old", "new"), [("\n\n", "\n"), ("\nname:", "\n\n  name:")])
def test_blank_lines_in_an_obo_file_do_not_matter(folder, old, new):
    path = folder / "hp.obo"
    clean = read_obo(path)
    path.write_text(path.read_text("utf-8-sig").replace(old, new))
    assert read_obo(path) == clean


def test_own_descriptions_add_diseases_and_extend_known_ones(folder):
    (folder / "diseases.yaml").write_text(
        "- name: Cuckoo disease\n  findings: {Loud elbows: 0.9}\n  description: Elbows that are loud.\n"
        "- name: Bittern disease\n  genes: [BBB2]\n"
    )

    assert leader(folder, "He has loud elbows.") == "Cuckoo disease"
    assert leader(folder, "A pathogenic BBB2 variant was found.") == "Bittern disease"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("diseases.yaml", "- name: X\n  findings: [Purple toes]", r"disease 1 \(X\): 'Purple toes'"),
        ("diseases.yaml", "- name: X\n  findings: {Green ears: 90}", "disease 1, findings"),
        ("diseases.yaml", "- name: X\n  name: Y", "given twice"),
        ("diseases.yaml", "name: X", "should be a list"),
        ("mondo.obo", "<html>", "OBO format"),
        ("phenotype.hpoa", "a\tb\n", "header lacks"),
        pytest.param("phenotype.hpoa", "x" * 200_000, "header lacks", id="one long line"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(folder, name, content, message):
    (folder / name).write_text(content)
    with pytest.raises(InputError, match=message):
        ExpertRouter(knowledge=folder)


def graph(root, *terms):
    """OBO Graphs JSON with these terms under the root."""

    def address(term_id):
        return "http://purl.obolibrary.org/obo/" + term_id.replace(":", "_")

    nodes = [
        {"id": address(id), "lbl": name, "type": "CLASS", "meta": meta}
        for id, name, meta in [(root, "root", {}), *terms]
    ]
    edges = [{"sub": address(id), "pred": "is_a", "obj": address(root)} for id, _, _ in terms]
    return json.dumps({"graphs": [{"meta": {"version": "x/2032-03-03/x"}, "nodes": nodes, "edges": edges}]})


def test_ontologies_in_json_are_read(folder):
    synonym = {"synonyms": [{"pred": "hasExactSynonym", "val": "Azure knees"}]}
    replaced = {"pred": "http://purl.obolibrary.org/obo/IAO_0100001", "val": "HP:1"}
    obsolete = ("HP:9", "obsolete Blue legs", {"deprecated": True, "basicPropertyValues": [replaced]})
    for name in ("hp.obo", "mondo.obo"):
        (folder / name).unlink()
    (folder / "hp.json").write_text(
        graph("HP:0000118", ("HP:0", "Green ears", {}), ("HP:1", "Blue knees", synonym), obsolete)
    )
    (folder / "mondo.json").write_text(
        graph("MONDO:0700096", ("MONDO:0", "Aardvark disease", {}), ("MONDO:1", "Bittern disease", {}))
    )
    ontology = load_knowledge(Sources.in_folder(folder)).ontology

    assert leader(folder, "He has azure knees.") == "Bittern disease"
    assert (ontology.versions["hpo"], ontology.versions["mondo"]) == ("2032-03-03", "2032-03-03")
    assert ontology.labels[ontology.finding("HP:9")] == "Blue knees"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("hp.json", "{}", "lacks 'graphs'"),
        ("hp.json", "<html>", "OBO Graphs JSON"),
        ("hp.json", '{"graphs": [{"nodes": [1]}]}', "OBO Graphs JSON"),
        ("hp.json", '{"graphs": [{"nodes": []}]}', "root term is missing"),
        ("hp.owl", "<rdf>", "OWL, which is not read"),
        ("mondo.json", "{}", "both mondo.obo and mondo.json"),
    ],
)
def test_an_ontology_that_cannot_be_used_is_refused(folder, name, content, message):
    (folder / "hp.obo").unlink()
    (folder / name).write_text(content)
    with pytest.raises(InputError, match=message):
        ExpertRouter(knowledge=folder)


def annotated(folder, *rows):
    """Bittern disease is a kind of Aardvark disease, which has green ears and blue knees."""
    diseases = [("MONDO:0", "Aardvark disease", "MONDO:0700096"), ("MONDO:1", "Bittern disease", "MONDO:0")]
    (folder / "mondo.obo").write_text(obo("2031-02-02", ("MONDO:0700096", "human disease", None), *diseases))
    lines = ["database_id\tdisease_name\tqualifier\thpo_id\tfrequency\tsex"]
    lines += [f"OMIM:1\tAardvark disease\t\t{term}\t9/10\t" for term in ("HP:0", "HP:1")]
    lines += ["\t".join(["OMIM:2", "Bittern disease", *row]) for row in rows]
    (folder / "phenotype.hpoa").write_text("\n".join(lines))
    return load_knowledge(Sources.in_folder(folder))


def clues(knowledge, text):
    assessment = knowledge.assess([Evidence(text=text)])
    return [
        [clue.text for clue in side]
        for side in assessment.clues(knowledge.ontology.link("Bittern disease"))[0]
    ]


@pytest.mark.parametrize(
    ("qualifier", "frequency"), [("NOT", ""), ("", "0/7"), ("", "0%"), ("", "HP:0040285")]
)
def test_an_excluded_finding_is_not_inherited_and_counts_against(folder, qualifier, frequency):
    knowledge = annotated(folder, (qualifier, "HP:0", frequency, ""))
    (bittern,), finding = knowledge.ontology.link("Bittern disease"), knowledge.ontology.finding

    assert knowledge.index.implied[finding("HP:0"), bittern] == 0
    assert knowledge.index.implied[finding("HP:1"), bittern] > 0
    assert clues(knowledge, "He has green ears.") == [[], ["Green ears is not a feature"]]


def test_one_series_with_a_finding_outweighs_one_without(folder):
    knowledge = annotated(folder, ("", "HP:2", "0/2", ""), ("", "HP:2", "3/4", ""))

    assert clues(knowledge, "He has loud elbows.")[1] == []


def test_a_finding_of_one_sex_is_expected_only_in_that_sex(folder):
    knowledge = annotated(folder, ("", "HP:2", "20/20", "MALE"))

    assert clues(knowledge, "Sex: M. No loud elbows.")[1] == ["no Loud elbows"]
    assert clues(knowledge, "Sex: F. No loud elbows.")[1] == []


def test_a_folder_without_knowledge_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a knowledge folder"):
        ExpertRouter(knowledge=tmp_path)
