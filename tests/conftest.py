import gc
import logging
import os
import subprocess
import sys
import warnings
from collections import Counter
from functools import cache
from pathlib import Path

import offline_chromium
import pytest
from model_server import ModelServer

from expert_router import Case, ExpertRouter, load_cases
from expert_router.cli import main
from expert_router.experts.profile import load_profiles
from expert_router.experts.roster import Roster
from expert_router.knowledge.ontology.sources import Sources

SLOW_FILES = {
    "test_study.py",
    "test_notebooks.py",
    "test_docs.py",
    "test_cluster.py",
    "test_real_model.py",
    "test_knowledge_experts.py",
    "test_patterns.py",
    "test_runs.py",
    "test_privacy.py",
    "test_consultation.py",
    "test_assistant.py",
    "test_stay_panels.py",
}

# A worker holds millions of objects that last, and the collector would walk them again and again.
gc.set_threshold(50_000)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """xdist hands out slow files first, then those with most tests, so that its workers end together."""
    if hasattr(config, "workerinput"):
        sizes = Counter(item.path for item in items)
        items.sort(key=lambda item: (item.path.name not in SLOW_FILES, -sizes[item.path], item.path))


@pytest.fixture(scope="session", autouse=True)
def one_default_roster():
    """A roster never changes, and is most of the work of making a router. Any other is built afresh."""
    shipped = load_profiles()
    default = cache(lambda knowledge: Roster(shipped, knowledge))

    def roster(profiles, knowledge):
        is_default = list(profiles) == shipped and knowledge.ontology.sources == Sources.packaged()
        return default(knowledge) if is_default else Roster(profiles, knowledge)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("expert_router.runs.case_runner.Roster", roster)
        yield


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch):
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def panel(server):
    """Makes routers whose experts are answered by the loopback server."""
    return lambda model="openai/scripted", **settings: ExpertRouter(model, api_base=server.url, **settings)


@pytest.fixture
def case():
    return Case(
        id="ward-1",
        reference="Zanzibar fever",
        stages=[
            "A 40-year-old man has numb white toes after a night in the snow. FIRSTMARK",
            "The toes now show clear blisters and swelling. SECONDMARK",
        ],
    )


@pytest.fixture(scope="session")
def examples():
    return load_cases("examples")


@pytest.fixture
def command(tmp_path):
    def run(*arguments, **environment):
        return subprocess.run(
            [sys.executable, "-m", "expert_router", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"COLUMNS": "200"} | environment,
            capture_output=True,
            text=True,
            timeout=600,
        )

    return run


@pytest.fixture
def command_here(tmp_path, monkeypatch, capsys):
    """Like `command`, but in this process, which saves seconds of loading the knowledge and LiteLLM."""

    def run(*arguments):
        arguments, thresholds = ["expert-router", *map(str, arguments)], gc.get_threshold()
        capsys.readouterr()
        with monkeypatch.context() as patch, warnings.catch_warnings(), pytest.raises(SystemExit) as ended:
            patch.chdir(tmp_path)
            patch.setenv("COLUMNS", "200")
            patch.setattr(sys, "argv", arguments)
            patch.setattr(logging.getLogger("expert_router"), "handlers", [])
            warnings.simplefilter("default", UserWarning)
            try:
                main()
            finally:
                gc.set_threshold(*thresholds)
                gc.unfreeze()
        return subprocess.CompletedProcess(arguments, ended.value.code or 0, *capsys.readouterr())

    return run


# Playwright keeps an event loop running in this thread, so it must not outlive the module that uses it.
@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if offline_chromium.PROGRAM is None:
        pytest.skip("no Chromium or Chrome is on PATH")
    with sync_api.sync_playwright() as playwright:
        yield offline_chromium.launch(playwright)


@pytest.fixture
def public_data():
    folder = os.environ.get("EXPERT_ROUTER_DATA")
    if not folder or not Path(folder, "mac").is_dir():
        pytest.skip("the public data sets are not in EXPERT_ROUTER_DATA")
