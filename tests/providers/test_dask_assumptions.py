"""A real scheduler and worker on 127.0.0.1, in this process."""

import json
import threading
import time

import dask
import pytest
from distributed import LocalCluster
from langchain_core.language_models import FakeListChatModel
from langsmith import get_tracing_context
from model_server import opinion

from expert_router import ExpertRouter
from expert_router.core.errors import UnavailableError


@pytest.fixture
def cluster():
    addresses = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    # Closing a cluster whose scheduler has gone waits out this time-out.
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "3s"}),
        LocalCluster(n_workers=0, processes=False, **addresses) as running,
    ):
        yield running


def test_a_run_is_not_traced_and_leaves_no_queue(cluster, case, tmp_path):
    cluster.scale(1)
    tracing = []

    class Watched(FakeListChatModel):
        async def ainvoke(self, messages):
            tracing.append(get_tracing_context()["enabled"])
            return await super().ainvoke(messages)

    router = ExpertRouter(Watched(responses=[json.dumps(opinion("Frostbite"))]), strategy="single")
    router.run([case], tmp_path, scheduler=cluster.scheduler_address, progress=False)
    queues, deadline = cluster.scheduler.extensions["queues"].queues, time.monotonic() + 5
    while queues and time.monotonic() < deadline:
        time.sleep(0.02)

    assert (tracing, queues) == ([False], {})


def test_a_lost_scheduler_ends_the_run_with_one_message(cluster, panel, case, tmp_path):
    def close_once_a_case_waits():
        while not cluster.scheduler.tasks:
            time.sleep(0.02)
        cluster.sync(cluster.scheduler.close)

    threading.Thread(target=close_once_a_case_waits, daemon=True).start()
    with pytest.raises(UnavailableError, match=r"scheduler at .* was lost"):
        panel(strategy="single").run([case], tmp_path, scheduler=cluster.scheduler_address, progress=False)
