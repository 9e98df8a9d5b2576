"""A knowledge folder, with ontologies small enough to compile at once."""

import pytest

from expert_router import Case, ExpertRouter, InputError
from expert_router.knowledge.ontology.formats import read_obo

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
    ],
)
def test_a_bad_file_is_refused_with_its_cause(folder, name, content, message):
    (folder / name).write_text(content)
    with pytest.raises(InputError, match=message):
        ExpertRouter(knowledge=folder)


def test_a_folder_without_knowledge_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a knowledge folder"):
        ExpertRouter(knowledge=tmp_path)
