import json
import re
import shutil
import sys

import pytest
from model_server import Answer, ModelServer, conclusion, opinion

from expert_router import Case, Comparison, ExpertRouter, InputError, compare, load_run, plot_comparison
from expert_router.cli import main

CASES = [
    Case(id=f"ward-{n}", reference="Frostbite", stages=[f"Numb toes, bed {n}.{' Frostbite?' * (n == 0)}"])
    for n in range(8)
]


@pytest.fixture(scope="module")
def scripted(tmp_path_factory):
    """Makes runs whose first `right` cases are answered rightly, each with probability 0.7."""
    with ModelServer() as server:

        def run(name, right=8, fails=(), cases=CASES, **settings):
            def respond(request):
                if request.role != "chair":
                    return opinion("Frostbite")
                bed = int(re.search(r"bed (\d)", request.prompt)[1])
                if bed in fails:
                    return Answer(status=400, error={"message": "No."})
                return conclusion("Frostbite" if bed < right else "Gout")

            server.respond = respond
            router = ExpertRouter("openai/scripted", api_base=server.url, **{"top_k": 1} | settings)
            return router.run(cases, tmp_path_factory.mktemp("runs") / name, progress=False)

        yield run


@pytest.fixture(scope="module")
def weak(scripted):
    return scripted("weak", right=2)


@pytest.fixture(scope="module")
def strong(scripted):
    return scripted("strong", top_k=2)


@pytest.fixture(scope="module")
def knowledge(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("knowledge")
    return [ExpertRouter(top_k=k).run(examples[:3], folder / f"k{k}", progress=False) for k in (1, 3)]


@pytest.fixture
def copy_of(tmp_path):
    def copy(run, name, versions=None, **settings):
        folder = shutil.copytree(run.path, tmp_path / name)
        info = json.loads((folder / "run.json").read_text())
        info["settings"] |= settings
        info["versions"] |= versions or {}
        (folder / "run.json").write_text(json.dumps(info))
        return folder

    return copy


@pytest.fixture
def cli(monkeypatch, capsys):
    """The command at 80 columns, in this process, since each start-up would cost seconds."""

    def run(*arguments):
        monkeypatch.setenv("COLUMNS", "80")
        monkeypatch.setattr("expert_router.cli.prepare_streams", lambda: None)
        monkeypatch.setattr(sys, "argv", ["expert-router", "compare", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


def test_known_figures_and_their_paired_test(weak, strong):
    first, second = compare(weak, str(strong.path)).arms

    assert (first.name, first.settings, second.settings) == ("weak", {"top_k": 1}, {"top_k": 2})
    assert (first.top_1.value, first.correct.value, second.top_1.value) == (0.25, 0.25, 1)
    assert second.top_1.ci == pytest.approx((0.6756, 1), abs=1e-4)
    assert (first.ece.value, first.brier.value) == pytest.approx((0.45, 0.39))
    assert (first.calls, second.calls, second.consultations, second.experts_per_stage) == (2, 3, 2, 2)
    assert first.tokens == pytest.approx(weak.summary.tokens_per_case)
    assert first.seconds == weak.info.seconds / 8
    assert first.differences == {}
    gain = second.differences["top_1"]
    assert (gain.value, gain.p_value) == (0.75, 2 / 2**6)
    assert 0 < gain.ci[0] < gain.value
    assert second.differences["calls"].ci == (1, 1)


def test_an_unknown_cost_is_not_zero(weak, strong, cli):
    arm = compare(weak, strong).arms[1]

    assert arm.cost is None
    assert "cost" not in arm.differences
    assert cli(weak.path, strong.path)[1].count("unknown") == 2


def test_failed_cases_stay_in_every_denominator(scripted, strong):
    comparison = compare(strong, scripted("failing", fails=(6, 7), top_k=2))

    arm = comparison.arms[1]
    assert (arm.failed, arm.top_10.value, arm.correct.value, arm.calls) == (2, 0.75, 0.75, 3)
    assert arm.clinfescore.value == pytest.approx(0.75 * comparison.arms[0].clinfescore.value)
    assert arm.brier.value == pytest.approx((6 * 0.09 + 2) / 8)
    assert arm.differences["top_1"].p_value >= 0.5


def test_seeds_pool_into_repeats_that_are_resampled_by_case(scripted, weak, strong, copy_of):
    comparison = compare(weak, strong, scripted("again", right=4, seed=1))

    pooled, other = comparison.arms
    assert (comparison.cases, pooled.repeats, pooled.top_1.value) == (8, 2, 0.375)
    assert pooled.spread["top_1"] == pytest.approx(0.25 / 2**0.5)
    assert pooled.ece.value == pytest.approx((0.45 + 0.2) / 2)
    assert (other.spread, other.differences["top_1"].value) == ({}, 0.625)

    (doubled,) = compare(weak, copy_of(weak, "twin", seed=1)).arms
    alone = compare(weak, strong).arms[0]
    assert (doubled.top_1, doubled.clinfescore) == (alone.top_1, alone.clinfescore)


def test_the_same_seed_or_another_version_is_another_arm(weak, copy_of):
    folders = copy_of(weak, "a/run"), copy_of(weak, "b/run"), copy_of(weak, "new", {"prompts": "2"}, seed=1)

    arms = compare(*folders).arms

    assert [arm.name for arm in arms] == ["a/run", "b/run", "new"]
    assert {(gap.value, gap.p_value) for gap in arms[1].differences.values()} == {(0, 1)}
    assert arms[2].versions == {"prompts": "2"}


def test_a_flag_leaves_its_cases_out(weak, strong):
    comparison = compare(weak, strong, without="names_answer")

    assert (comparison.cases, comparison.left_out, comparison.arms[0].top_1.value) == (7, 1, 1 / 7)
    with pytest.raises(InputError, match=r"'names-answer'\. Choose from: names_answer"):
        compare(weak, strong, without=["names-answer"])


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        (CASES[1:3], r"Only \S+one has 'ward-0'\. Only \S+two has 'ward-2'"),
        ([CASES[0], Case(id="ward-1", reference="Frostbite", stages=["Red toe, bed 1."])], "in 'ward-1'"),
        ([CASES[0].model_copy(update={"reference": "Gout"}), CASES[1]], "other content.* in 'ward-0'"),
    ],
)
def test_other_cases_are_refused(scripted, cases, message):
    with pytest.raises(InputError, match=message):
        compare(scripted("one", cases=CASES[:2]), scripted("two", cases=cases))


def test_cases_are_paired_by_id_whatever_their_order(scripted):
    comparison = compare(scripted("one", cases=CASES), scripted("two", cases=CASES[::-1]))

    assert comparison.arms[1].differences["top_1"].ci == (0, 0)


def test_an_unfinished_run_is_refused(weak, copy_of):
    folder = copy_of(weak, "cut")
    (folder / "summary.json").unlink()
    results = folder / "results.jsonl"
    results.write_bytes(b"".join(results.read_bytes().splitlines(keepends=True)[:3]))

    with pytest.raises(InputError, match="unfinished: only 3 of its 8"):
        compare(weak, folder)


def test_another_signature_is_refused_until_it_is_rescored(weak, copy_of):
    folder = copy_of(weak, "old")
    summary = weak.summary.model_copy(update={"score_signature": "clinfescore:1|judge:x"})
    (folder / "summary.json").write_text(summary.model_dump_json())

    signature = re.escape(weak.summary.score_signature)
    with pytest.raises(InputError, match=rf"{signature}.*judge:x\. Run\.rescore"):
        compare(weak, folder)
    load_run(folder).rescore()
    assert compare(weak, folder).score_signature == weak.summary.score_signature


def test_leads_may_differ_only_within_a_strategy(weak, copy_of):
    led = copy_of(weak, "led", leads=True)

    assert compare(weak, led).arms[1].settings == {"leads": True}
    with pytest.raises(InputError, match="led was shown leads"):
        compare(weak, copy_of(weak, "dense", strategy="dense"), led)


def test_bad_usage_exits_with_2(weak, strong, cli, tmp_path):
    for arguments, message in [
        ([weak.path], "at least two"),
        ([weak.path, weak.path / ".." / "weak"], "given twice"),
        ([weak.path, tmp_path], "not a run folder"),
        ([weak.path, strong.path, "--plot", tmp_path / "plot.gif"], "must end in"),
    ]:
        code, out, err = cli(*arguments)
        assert (code, out) == (2, "")
        assert message in err


def test_runs_without_references_compare_on_cost(scripted, cli, tmp_path):
    cases = [case.model_copy(update={"reference": None}) for case in CASES[:2]]
    runs = [scripted("run", cases=cases, top_k=k) for k in (1, 2)]

    arm = compare(*runs).arms[1]
    code, out, err = cli(*(run.path for run in runs), "--full", "--plot", tmp_path / "plot.png")

    assert (arm.top_1, arm.ece, arm.differences["calls"].value) == (None, None, 1)
    assert (code, "Spent per case" in out, "Top-1" in out, "Did not write" in err) == (0, True, False, True)


def test_knowledge_experts_are_plotted_against_consultations(knowledge):
    comparison = compare(*knowledge)

    for arm, run in zip(comparison.arms, knowledge, strict=True):
        figures = run.summary.figures
        assert (arm.top_5.value, arm.clinfescore.value) == pytest.approx(
            (figures.final.top_5, figures.clinfescore), abs=1e-4
        )
        assert (arm.calls, arm.tokens, arm.cost) == (0, 0, 0)
    assert "no model calls" in comparison.notes[0]
    axes = plot_comparison(comparison).axes[0]
    assert axes.get_xlabel().startswith("Consultations")
    assert [line.get_xdata()[0] for line in axes.lines] == [arm.consultations for arm in comparison.arms]


def test_json_reads_back_and_names_stay_text_in_the_plot(weak, strong, copy_of, cli, tmp_path):
    odd = copy_of(strong, "_$^$")

    code, out, _ = cli(weak.path, odd, "--json", "--plot", tmp_path / "plot.svg")

    assert code == 0
    assert Comparison.model_validate_json(out) == compare(weak, odd)
    drawing = (tmp_path / "plot.svg").read_text("utf-8")
    assert "_$^$ (3.0)" in drawing
    assert "Model calls per case" in drawing


def test_eight_arms_fit_in_80_columns(weak, strong, copy_of, cli):
    names = ["self-consistency", "[red]x", *(f"arm-{n}" for n in range(5))]
    folders = [copy_of(strong, name) for name in names]

    code, out, _ = cli(weak.path, copy_of(weak, "twin", seed=1), *folders, "--full")

    assert code == 0
    assert max(map(len, out.splitlines())) <= 80
    assert "…" not in out
    for name in names:
        assert re.search(rf"^{re.escape(name)} +100\.0 \[67\.6, 100\.0\] +\+75\.0 \[.*\] +0\.219$", out, re.M)


def test_it_leads_with_one_short_table(weak, strong, cli):
    lines = cli(weak.path, strong.path)[1].splitlines()

    assert lines[3].split()[:6] == ["strong", "100.0", "[67.6,", "100.0]", "+75.0", "0.031"]
    assert len(lines) < 15


def test_shared_cases_pair_an_unfinished_run_but_never_other_content(scripted, weak, copy_of):
    folder = copy_of(weak, "cut")
    (folder / "summary.json").unlink()
    results = folder / "results.jsonl"
    results.write_bytes(b"".join(results.read_bytes().splitlines(keepends=True)[:3]))
    other = scripted("other", cases=[Case(id="ward-1", reference="Frostbite", stages=["Red toe, bed 1."])])

    assert compare(weak, folder, shared=True).cases == 3
    with pytest.raises(InputError, match="evidence differs in 'ward-1'"):
        compare(weak, other, shared=True)
    with pytest.raises(InputError, match="nothing to pair"):
        compare(other, scripted("apart", cases=CASES[5:]), shared=True)
