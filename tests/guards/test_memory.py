import pytest

import graphcomm as gcm
from graphcomm.guards import memory

MIB = 2**20


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    """Lays out a cgroup tree, on a machine with plenty of memory and for a process that holds 100 MiB."""
    monkeypatch.setattr(memory, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "CGROUP_ROOT", tmp_path)
    machine, process = memory.psutil.virtual_memory(), memory.psutil.Process().memory_info()
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: machine._replace(available=9000 * MIB))
    monkeypatch.setattr(memory.psutil.Process, "memory_info", lambda _: process._replace(rss=100 * MIB))

    def lay_out(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return lay_out


@pytest.mark.parametrize(
    ("files", "free"),
    [
        ({}, 9000),
        ({"own": "0::/", "memory.max": 500 * MIB}, 400),
        ({"own": "0::/a.slice/b.service", "a.slice/b.service/memory.max": "max"}, 9000),
        (
            {
                "own": "0::/a.slice/b.service",
                "a.slice/b.service/memory.max": 800 * MIB,
                "a.slice/memory.max": 1000 * MIB,
                "a.slice/memory.stat": f"anon {600 * MIB}\nfile {300 * MIB}\nshmem {50 * MIB}",
            },
            350,
        ),
        (
            {
                "own": "5:cpu,cpuacct:/other\n4:memory:/slurm/job_7/step_0\n0::/",
                "memory/slurm/job_7/step_0/memory.limit_in_bytes": 2**63 - 4096,
                "memory/slurm/job_7/memory.limit_in_bytes": 700 * MIB,
                "memory/slurm/job_7/memory.stat": f"rss 0\ntotal_rss {200 * MIB}\ntotal_cache {400 * MIB}",
                "memory/other/memory.limit_in_bytes": MIB,
            },
            500,
        ),
        ({"own": "4:memory:/docker/abc", "memory/memory.limit_in_bytes": 300 * MIB}, 200),
    ],
)
def test_the_tightest_limit_above_the_process_counts(cgroups, files, free):
    cgroups(files)
    assert memory.available() == free * MIB
    with pytest.raises(gcm.InputError, match="GiB is free"):
        memory.require((free + 1) * MIB, "this")
