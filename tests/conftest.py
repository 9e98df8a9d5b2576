import os
import subprocess
import sys
from pathlib import Path

import pytest
from model_server import ModelServer

from expert_router import Case, ExpertRouter, load_cases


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
def public_data():
    folder = os.environ.get("EXPERT_ROUTER_DATA")
    if not folder or not Path(folder, "mac").is_dir():
        pytest.skip("the public data sets are not in EXPERT_ROUTER_DATA")
