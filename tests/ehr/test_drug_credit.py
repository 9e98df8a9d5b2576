import itertools
import random

import pytest
from model_server import conclusion, opinion

from expert_router import Case
from expert_router.core.case import Decision
from expert_router.knowledge.drugs import generic_name
from expert_router.tasks.decision_f1 import decision_f1

# Each row is one drug under several names. No two rows share an ingredient.
DRUGS = [
    ("paracetamol", "acetaminophen", "Tylenol"),
    ("adrenaline", "EPINEPHrine", "EpiPen"),
    ("noradrenaline", "norepinephrine", "Levophed"),
    ("salbutamol", "albuterol sulfate"),
    ("frusemide", "furosemide", "Lasix"),
    ("aciclovir", "acyclovir"),
    ("valaciclovir", "valacyclovir"),
    ("cefalexin", "cephalexin"),
    ("glyceryl trinitrate", "nitroglycerin"),
    ("sodium valproate", "valproic acid", "Depakote"),
    ("alendronic acid", "alendronate sodium"),
    ("docusate", "docusate sodium"),
    ("prednisone",),
    ("prednisolone",),
    ("methylprednisolone", "MethylPREDNISolone Sod Succ"),
    ("heparin", "unfractionated heparin"),
    ("low molecular weight heparin",),
    ("digoxin",),
    ("digoxin immune fab",),
    ("5-aminosalicylic acid", "mesalazine"),
    ("aminosalicylic acid",),
    ("vitamin B12", "Vitamin B-12", "vit. B 12", "B12", "cyanocobalamin"),
    ("vitamin B6", "Vitamin B-6", "vitamin B 6", "pyridoxine"),
    ("vitamin B1", "thiamine"),
    ("vitamin B complex",),
    ("vitamin A",),
    ("vitamin K", "phytomenadione"),
    ("vitamin D2", "ergocalciferol"),
    ("vitamin D3", "colecalciferol"),
    ("insulin", "regular insulin", "Humulin R"),
    ("insulin glargine", "Lantus", "Insulin (Glargine)", "insulin, glargine"),
    ("insulin aspart", "NovoLog", "NovoRapid"),
    ("NPH insulin", "Humulin N"),
    ("potassium chloride", "KCl"),
    ("potassium citrate",),
    ("sodium citrate",),
    ("magnesium sulphate", "magnesium sulfate"),
    ("magnesium oxide",),
    ("ferrous sulfate",),
    ("ferrous gluconate",),
    ("factor VIII", "Factor 8"),
    ("factor IX", "factor 9 concentrate"),
    ("factor XIII",),
    ("interferon beta-1a",),
    ("interferon beta-1b",),
    ("interleukin 2",),
    ("interleukin 11",),
    ("hepatitis A vaccine",),
    ("hepatitis B vaccine",),
    ("unheardofimab",),
]
DIRECTIONS = ["", " 100 mg", " 1,000 mcg daily", " 5mg/mL IV", " tablets", " 10 units q6h for two days"]


def credit(one, other):
    return decision_f1(*([Decision(kind="medication", action="start", name=name)] for name in (one, other)))


def test_names_of_one_drug_meet_and_others_stay_apart_whatever_the_dose():
    pick = random.Random(0).choice
    named = [(row, name + pick(DIRECTIONS)) for row, names in enumerate(DRUGS) for name in names * 2]
    pairs = itertools.combinations(named, 2)
    assert [(one, other) for (a, one), (b, other) in pairs if credit(one, other) != (a == b)] == []


@pytest.mark.parametrize(
    ("one", "other", "share"),
    [
        ("Zosyn", "piperacillin-tazobactam 4.5 g", 1),
        ("co-trimoxazole", "Sulfameth/Trimethoprim DS", 1),
        ("co-amoxiclav", "amoxicillin 875 mg, clavulanate potassium 125 mg", 1),
        ("codeine-paracetamol", "Acetaminophen w/Codeine", 1),
        ("Otherbrand (apixaban)", "Eliquis", 1),
        ("metformin with meals", "metformin", 1),
        ("phenobarbital - alcohol withdrawal", "phenobarbital", 1),
        ("Entresto", "valsartan", 0.5),
        ("lisinopril-HCTZ", "hydrochlorothiazide", 0.5),
        ("vitamins B1 and B6", "pyridoxine", 0.5),
        ("Humulin 70/30", "NPH", 0.5),
        ("co-codamol", "oxycodone/acetaminophen", 1 / 3),
        ("naloxone for morphine overdose", "morphine", 0),
    ],
)
def test_a_combination_gets_the_share_of_ingredients_in_common(one, other, share):
    assert credit(one, other) == credit(other, one) == pytest.approx(share)


def test_the_name_in_a_record_reads_back_as_itself():
    names = [generic_name(name) for row in DRUGS for name in row]
    assert [generic_name(name) for name in names] == names


def test_experts_who_name_one_drug_differently_make_one_decision(panel, server):
    names = iter(["Lasix 40 mg IV", "furosemide", "Frusemide"])

    def respond(request):
        if request.role == "chair":
            return conclusion("Heart failure")
        drugs = [
            {"kind": "medication", "name": name, "action": "start"} for name in (next(names), "Vitamin B6")
        ]
        return opinion("Heart failure", decisions=drugs)

    server.respond = respond
    case = Case(id="1", stages=[{"evidence": "Breathless, with swollen legs.", "decide": ["medication"]}])

    assert len(panel().diagnose(case).stages[0].decisions) == 2
