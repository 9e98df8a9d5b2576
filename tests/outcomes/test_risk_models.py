import math
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.tree import ExtraTreeRegressor

from expert_router import Case, InputError, load_cases
from expert_router.cli.fit_outcomes import fit_outcomes
from expert_router.core.case import Outcome
from expert_router.core.opinion import Opinion
from expert_router.ehr.icu import risk_models as module
from expert_router.ehr.icu.fitted import learners
from expert_router.ehr.icu.fitted.cohort import cohort_of
from expert_router.ehr.icu.fitted.curves import EXPERTS
from expert_router.ehr.icu.fitted.fitting import fit
from expert_router.ehr.icu.fitted.trees import Trees
from expert_router.ehr.icu.measurements import MEASUREMENTS, MODALITIES, ORGAN_EXPERTS
from expert_router.ehr.icu.risk_models import RiskModels, risk_models
from expert_router.ehr.icu.stay import STAGE_ENDS, UNITS, Stay
from expert_router.ehr.icu.summaries import stay_stages

KIDNEYS = "nephrology_urology"


def made_up(number):
    """Those with failing kidneys are the ones who die, mostly."""
    draw = random.Random(number)
    ill = draw.random() < 0.35
    usual = {"HR": 85, "Creatinine": 3.5 if ill else 1, "Lactate": 1.5, "PaO2": 100}
    series = {
        name: [(minute, round(value * draw.uniform(0.7, 1.3), 1)) for minute in range(30, 2880, 360)]
        for name, value in usual.items()
    }
    stay = Stay({"age": draw.randint(20, 90), "unit": draw.choice(UNITS)}, series, 48)
    died = None if number == 0 else draw.random() < (0.8 if ill else 0.1)
    metadata = {"SAPS-I": str(draw.randint(5, 15) + 5 * ill), "SOFA": str(draw.randint(0, 12))}
    outcomes = {"mortality": Outcome(happened=died)}
    return Case(id=f"bed-{number}", stages=stay_stages(stay), outcomes=outcomes, metadata=metadata)


def evidence_of(stages):
    return [item for stage in stages for item in stage.evidence]


def evidence(series, admission=None, hours=48):
    return evidence_of(stay_stages(Stay(admission or {}, series, hours)))


def every_risk(models, known, metadata=None):
    opinions = [models.opinion(expert, known) for expert in EXPERTS]
    fused = models.fused(opinions[:3], known)
    risks = {opinion.expert: opinion.risk for opinion in opinions}
    risks |= {"fused": fused, "conclusion": models.conclusion(known, fused)[0]}
    return risks | models.baselines(known, metadata or {})


def any_series(draw, start=0, end=2880):
    return {
        name: sorted(
            (draw.randint(start, end), draw.uniform(*about.possible)) for _ in range(draw.randint(1, 4))
        )
        for name, about in MEASUREMENTS.items()
        if draw.random() < 0.6
    }


@pytest.fixture(scope="module")
def ward():
    return [made_up(number) for number in range(150)]


@pytest.fixture(scope="module")
def cohort(ward):
    return cohort_of(ward, "mortality")


@pytest.fixture(scope="module")
def small_fit(cohort):
    return fit(cohort, rounds=5)


@pytest.fixture
def small(small_fit, tmp_path):
    return RiskModels(small_fit, tmp_path / "small.npz")


@pytest.fixture
def fits(small_fit, tmp_path, monkeypatch):
    """An empty cache, in which the made-up ward stands for set A. Lists the fits that are asked for."""
    asked = []
    monkeypatch.setenv("EXPERT_ROUTER_CACHE", str(tmp_path))
    monkeypatch.setattr(module, "_loaded", {})
    monkeypatch.setattr(module, "_fit_set_a", lambda *what: asked.append(what) or small_fit)
    return asked


def test_a_fold_does_not_learn_from_its_own_stays(ward, cohort, small_fit):
    own = np.array([small_fit.fold_of[case.id] == 0 for case in ward])
    flipped = np.where(own, 1 - cohort.happened, cohort.happened)
    other_fit = fit(cohort._replace(happened=flipped, nearness=flipped), rounds=5)

    def unchanged(fold):
        one, other = small_fit.folds[fold], other_fit.folds[fold]
        # Calibration stretches the curves, and keeps their shape.
        shapes = [each.curves[-1, -1] / np.abs(each.curves[-1, -1]).max() for each in (one, other)]
        pairs = [(one.trees.value, other.trees.value), (one.boosting.value, other.boosting.value)]
        pairs += [(one.logistic, other.logistic), (one.severity, other.severity)]
        return [np.allclose(*shapes, atol=1e-6), *(np.array_equal(*pair) for pair in pairs)]

    assert all(unchanged(0))
    assert not any(unchanged(1))


def test_a_stay_of_the_cohort_is_answered_by_the_fold_that_held_it_out(ward, small):
    known = [case for case in ward if case.outcomes["mortality"].happened is not None]
    died = np.array([case.outcomes["mortality"].happened for case in known])
    risks = [every_risk(small.for_case(case.id), evidence_of(case.stages), case.metadata) for case in known]

    for name in (KIDNEYS, "laboratory", "generalist", "SAPS-I", "logistic regression", "gradient boosting"):
        risk = np.array([each[name] for each in risks])
        auroc = (1 + np.sign(risk[died, None] - risk[~died]).mean()) / 2
        assert auroc == pytest.approx(small.cross_validated[name], abs=0.001), name


def test_any_other_stay_gets_the_mean_of_the_folds(ward, small):
    known = evidence_of(made_up(999).stages)
    folds = {small.for_case(case.id) for case in ward}

    assert len(folds) == 5
    assert small.for_case("elsewhere") is small.for_case(None) not in folds
    for name in (KIDNEYS, "logistic regression", "gradient boosting"):
        mean = expit(np.mean([logit(every_risk(fold, known)[name]) for fold in folds]))
        assert every_risk(small.for_case(None), known)[name] == pytest.approx(mean, abs=1e-4)


def test_exported_trees_answer_as_scikit_learn_does():
    draw = np.random.default_rng(1)
    rows, unseen = draw.normal(size=(2, 300, 6)).round(1).astype(np.float32)
    happened = rows[:, 0] * rows[:, 1] + rows[:, 2] > 0.5
    boosted = learners.plain_boosting(rows, happened, rounds=20)
    trees = [ExtraTreeRegressor(random_state=seed).fit(rows, happened) for seed in range(3)]

    assert learners.exported(boosted).predict(unseen) == pytest.approx(boosted.decision_function(unseen))
    summed = sum(tree.predict(unseen) for tree in trees)
    assert Trees.exported(trees, 0.5, -2).predict(unseen) == pytest.approx(0.5 * summed - 2)


@pytest.mark.parametrize("seed", range(12))
def test_risks_depend_on_nothing_later_and_on_no_metadata(small, seed):
    draw = random.Random(seed)
    stage = seed % 4
    minutes = 60 * STAGE_ENDS[stage]
    past = any_series(draw, end=minutes)
    risks = []
    for _ in range(2):
        future = any_series(draw, minutes + 1, 4000)
        series = {name: past.get(name, []) + future.get(name, []) for name in MEASUREMENTS}
        known = evidence_of(stay_stages(Stay({"age": 70}, series, 48))[: stage + 1])
        metadata = {"SAPS-I": str(draw.randint(0, 30)), "In-hospital_death": str(draw.randint(0, 1))}
        found = every_risk(small.for_case(None), known, metadata)
        risks.append({name: risk for name, risk in found.items() if name not in ("SAPS-I", "SOFA")})

    assert risks[0] == risks[1]
    assert all(0 <= risk <= 1 for risk in risks[0].values())


def test_an_expert_sees_only_what_is_its_own(small):
    models, usual = small.for_case(None), {"HR": [(2800, 85)], "Creatinine": [(2800, 1)]}
    before = every_risk(models, evidence(usual))
    after = every_risk(models, evidence(usual | {"Creatinine": [(2800, 4)]}))

    moved = {expert for expert in EXPERTS if before[expert] != after[expert]}
    assert moved == {KIDNEYS, "laboratory", "generalist"}


def test_a_modality_that_is_left_out_moves_nothing(ward, small_fit, tmp_path):
    fitted = RiskModels(small_fit, tmp_path / "small.npz", ("laboratory",))
    one, other = (evidence({"HR": [(2800, 85)], "Creatinine": [(2800, value)]}) for value in (1, 4))
    without = cohort_of(ward[:20], "mortality", MODALITIES).features

    assert every_risk(fitted.for_case(None), one) == every_risk(fitted.for_case(None), other)
    assert list(fitted.modality_aurocs) == ["admission", "vitals", "respiratory"]
    assert (np.nan_to_num(without) == np.nan_to_num(without[:, :1])).all()


def test_an_opinion_names_the_measurement_that_moved_it(small):
    opinion = small.for_case(None).opinion(KIDNEYS, evidence({"Creatinine": [(2800, 4.2)]}))

    assert opinion.risk_source == "fitted"
    assert opinion.reasoning.startswith("Raising the risk: creatinine 4.2 mg/dL")
    with pytest.raises(InputError, match="dermatology"):
        small.for_case(None).opinion("dermatology", [])


@pytest.mark.parametrize(
    "known",
    [
        [],
        evidence({}),
        evidence({"Lactate": [(60, 3)]}, hours=12),
        evidence({"HR": [(60, math.nan), (70, 1e9)], "Urine": [(-30, 0)]}, {"age": 1e9, "unit": "burns"}),
    ],
)
def test_a_stay_with_little_in_it_has_a_risk(small, known):
    assert all(0 < risk < 1 for risk in every_risk(small.for_case(None), known).values())


def test_the_opinion_of_an_unknown_expert_counts(small):
    models, known = small.for_case(None), evidence_of(made_up(999).stages)
    ours = [models.opinion(expert, known) for expert in ORGAN_EXPERTS[:3]]
    low, high = (Opinion(expert="cardiology", risk=risk, risk_source="stated") for risk in (0, 1))

    assert (
        0 < models.fused([*ours, low], known) < models.fused(ours, known) < models.fused([*ours, high], known)
    )
    assert models.fused([Opinion(expert="mine", risk=0.3)] * 3, known) == pytest.approx(0.3)
    assert models.fused([Opinion(expert="mine")], known) == models.opinion("admission", known).risk


@pytest.mark.parametrize(
    ("metadata", "scored"),
    [({}, False), ({"SAPS-I": "high", "SOFA": "nan"}, False), ({"SOFA": "-1"}, False), ({"SOFA": "7"}, True)],
)
def test_severity_scores_are_baselines_where_there_is_one(small, metadata, scored):
    found = small.for_case(None).baselines([], metadata)

    assert list(found) == ["SAPS-I", "SOFA"] * scored + ["logistic regression", "gradient boosting"]
    assert all(0 < risk < 1 for risk in found.values())


def test_the_models_are_fitted_once_and_read_back_the_same(fits, ward):
    with ThreadPoolExecutor(3) as threads:
        first, *_ = threads.map(risk_models, ["mortality"] * 3)
    assert risk_models("mortality", ("notes",)) is risk_models("mortality")
    module._loaded.clear()
    second = risk_models("mortality")

    assert fits == [("mortality", ())]
    assert first.version == second.version != risk_models("mortality", ("vitals",)).version
    known = evidence_of(ward[1].stages)
    assert every_risk(first.for_case("bed-1"), known) == every_risk(second.for_case("bed-1"), known)


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:],
        lambda whole: whole.replace(b"knots", b"knits"),
    ],
)
def test_a_damaged_cache_is_fitted_again(fits, damage):
    path = risk_models("mortality").path
    path.write_bytes(damage(path.read_bytes()))
    for _ in range(2):
        module._loaded.clear()
        risk_models("mortality")

    assert len(fits) == 2


def test_the_command_fits_even_what_is_cached(fits, capsys):
    path = risk_models("mortality", ("vitals",)).path
    fit_outcomes(leave_out=["Vitals"])
    printed = capsys.readouterr()

    assert [task for task, _ in fits] == ["mortality", "mortality", "long-stay"]
    assert "gradient boosting" in printed.out and "vitals" not in printed.out
    assert str(path) in printed.err


@pytest.mark.parametrize(
    "arguments", [{"task": "diagnosis"}, {"leave_out": ["notes"]}, {"leave_out": list(MODALITIES)}]
)
def test_the_command_refuses_what_cannot_be_fitted(fits, arguments):
    with pytest.raises(InputError):
        fit_outcomes(**arguments)
    assert not fits


def test_the_models_of_set_a_beat_their_baselines(public_data):
    models = risk_models("mortality")
    aurocs = models.cross_validated
    (case,) = load_cases("physionet2012", split="dev", limit=1)

    assert aurocs["conclusion"] >= 0.865
    assert aurocs["conclusion"] > aurocs["gradient boosting"] >= 0.85
    assert aurocs["logistic regression"] >= 0.84
    assert aurocs["panel of 3"] >= aurocs["panel of 9"] - 0.01
    assert models.for_case(case.id) is not models.for_case(None)
