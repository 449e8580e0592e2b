import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from threadpoolctl import threadpool_info

import graphcomm as gcm
from graphcomm.kernels import runtime
from graphcomm.synthetic import planted_views


def labels_of(seed=0, **options):
    result = gcm.detect(planted_views(8000, [0.3, 0.4, 0.5], degree=14, seed=seed).graph, **options)
    return np.array([result.labels, *result.view_labels.values()])


def test_calls_from_several_threads_give_the_labels_of_one():
    with ThreadPoolExecutor(3) as pool:
        assert np.array_equal(list(pool.map(labels_of, range(3))), [labels_of(seed) for seed in range(3)])


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["comlsc", "spectral"])
def test_a_forked_child_gives_the_labels_of_its_parent(method):
    expected = labels_of(method=method)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(labels_of, kwds={"method": method}).get(120), expected)


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_no_more_threads_work_than_were_allowed(n_jobs):
    def nested(_):
        time.sleep(0.01)
        return runtime.run_threads(lambda _: threading.get_ident(), range(4))

    with runtime.threads(n_jobs):
        assert len(set(np.ravel(runtime.run_threads(nested, range(12))))) == n_jobs


def test_libraries_get_their_threads_back():
    before = threadpool_info()
    with runtime.serial_libraries():
        with runtime.serial_libraries():
            pass
        assert max(library["num_threads"] for library in threadpool_info()) == 1
    assert threadpool_info() == before


def test_an_interrupt_stops_the_other_threads_too():
    def work(task):
        if threading.current_thread() is threading.main_thread():
            signal.raise_signal(signal.SIGINT)
        while True:
            runtime.checkpoint()

    with pytest.raises(KeyboardInterrupt), runtime.threads(2):
        runtime.run_threads(work, range(2))
    assert not any(thread.name.startswith("graphcomm_") for thread in threading.enumerate())


def test_kernels_are_cached_beside_a_read_only_install_and_run_with_no_cache_at_all(tmp_path):
    (tmp_path / "module.py").write_text(
        "from graphcomm.kernels.runtime import kernel\n@kernel\ndef one(): return 1"
    )
    (tmp_path / "__pycache__").touch()  # A file in the folder's place stops even root from writing there.

    def cache_hits(cache):
        program = "from module import one; assert one() == 1; print(len(one.stats.cache_hits))"
        environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | {
            "XDG_CACHE_HOME": str(cache)
        }
        return int(subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=environment))

    assert [cache_hits(tmp_path / "cache"), cache_hits(tmp_path / "cache")] == [0, 1]
    assert cache_hits(tmp_path / "__pycache__") == 0


def test_a_kernel_is_compiled_again_when_another_file_of_the_package_changes(tmp_path):
    package = shutil.copytree(
        Path(gcm.__file__).parent, tmp_path / "graphcomm", ignore=shutil.ignore_patterns("__pycache__")
    )
    (package / "user.py").write_text(
        "from graphcomm.constant import VALUE\nfrom graphcomm.kernels.runtime import kernel\n"
        "@kernel\ndef value(): return VALUE"
    )

    def value_and_cache_hits(written):
        (package / "constant.py").write_text(f"VALUE = {written}")
        program = "from graphcomm.user import value; print(value(), len(value.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-Bc", program], cwd=tmp_path, text=True).strip()

    assert [value_and_cache_hits(written) for written in (1, 1, 2)] == ["1 0", "1 1", "2 0"]


class DieOnce(WorkerPlugin):
    """Kills the first worker that starts a task."""

    def __init__(self, marker):
        self.marker = marker

    def transition(self, key, start, finish, **_):
        if finish == "executing" and not self.marker.exists():
            self.marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)


def test_a_cluster_gives_the_same_labels_even_if_a_worker_is_killed(tmp_path):
    graph, settings = planted_views(1000).graph, [{"resolution": 0.7}, {"resolution": 4}, {"seed": 2}]

    def everything():
        swept = [result.labels for result in gcm.sweep(graph, settings)]
        return labels_of(), np.array(swept), gcm.detect(graph, "cecwoc").labels

    expected = everything()
    assert np.array_equal(expected[1], [gcm.detect(graph, **options).labels for options in settings])
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
        joblib.parallel_config("dask"),
    ):
        client.register_plugin(DieOnce(tmp_path / "killed"))
        assert all(map(np.array_equal, everything(), expected))
    assert (tmp_path / "killed").exists()


def test_work_that_is_cut_into_short_steps_finds_the_same_groups(monkeypatch):
    planted = planted_views(3000, [0.2, 0.4, 0.5])
    monkeypatch.setattr(runtime, "MAX_BLOCK", 5_000)
    result = gcm.detect(planted.graph)
    for labels in (result.labels, result.view_labels["v2"]):
        assert gcm.compare(labels, planted.labels)["ami"] > 0.97
