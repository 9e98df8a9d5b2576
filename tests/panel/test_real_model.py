"""Against a real language model. It is far too small to be right, so these test the plumbing alone."""

import os

import pytest

from expert_router import load_run

SERVER = os.environ.get("EXPERT_ROUTER_TEST_SERVER")

pytestmark = pytest.mark.skipif(
    not SERVER, reason="no model server: run the tests under scripts/with-local-model (see docs/models.md)"
)


def test_cases_run_through_litellm(command, tmp_path):
    done = command(
        "run",
        "examples",
        "--limit",
        1,
        "--top-k",
        2,
        "--stop-after",
        2,
        "--out",
        "run",
        "--model",
        "openai/smol",
        "--api-base",
        SERVER,
    )

    assert done.returncode == 0, done.stderr
    run = load_run(tmp_path / "run")
    assert run.summary.experts_per_stage == 2
    for result in run.results:
        assert result.diagnosis
        assert result.usage.calls >= 5
        assert result.usage.prompt_tokens > 1500
        assert all(stage.opinions and stage.differential for stage in result.stages)
