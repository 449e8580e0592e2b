"""Start a process for each case, and remember what it measured."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.speed.cases import METHODS, SMALL, Case, Measure

CHECKOUT = Path(__file__).resolve().parents[2]
# A case is not repeated once it has taken this long.
ENOUGH_SECONDS = 20
# Time grows a little faster than the edges, as the graph outgrows the caches.
GROWTH = 1.2


def peak_bytes(usage: resource.struct_rusage) -> int:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


@dataclass(eq=False)
class Bench:
    """Measures each case at most once, so that all tables of a run show the same figures."""

    folder: Path
    data: Path
    repeats: int
    timeout: float
    measured: dict[Case, Measure] = field(default_factory=dict)

    def __getitem__(self, case: Case) -> Measure:
        if case not in self.measured:
            print(f"measuring {case}", file=sys.stderr)
            self.measured[case] = Measure(failure="not run") if self._hopeless(case) else self._measure(case)
        return self.measured[case]

    def _hopeless(self, case: Case) -> bool:
        """Whether a smaller run shows that this one would run out of time."""
        return any(
            other._replace(size=case.size) == case
            and SMALL < other.size < case.size
            and (measure.failure or measure.seconds * (case.size / other.size) ** GROWTH > self.timeout)
            for other, measure in self.measured.items()
        )

    def _measure(self, case: Case) -> Measure:
        small = case._replace(size=SMALL, data=case.data if case.size else "planted")
        if case != small:
            self[small]  # Fills the kernel cache, so that compiling is not in this case's peak.
        if case.interface == "cli":
            self._run(["graphcomm", *self.detect_arguments(small)])  # Untimed, in case it has to compile.
            return self.command(self.detect_arguments(case))
        files = [str(self.input_of(each)) for each in (case, small)]
        outcome, printed = self._run(["benchmarks.speed.worker", json.dumps(case), *files, str(self.repeats)])
        return outcome if outcome.failure else Measure(**json.loads(printed.splitlines()[-1]))

    def input_of(self, case: Case) -> Path:
        path = self.folder / case.file_name
        if not path.exists():
            maker = ["benchmarks.speed.inputs", json.dumps(case), str(self.data), str(path)]
            subprocess.run([sys.executable, "-m", *maker], cwd=CHECKOUT, check=True)
        return path

    def detect_arguments(self, case: Case) -> list[str]:
        """The command line that takes the case's file to a file of communities."""
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in METHODS[case.method].items()]
        return ["detect", str(self.input_of(case)), "-o", str(self.folder / "communities.csv"), *flags]

    def command(self, arguments: Sequence[str]) -> Measure:
        """The best of a few runs of ``graphcomm``, each from the start of Python to its exit."""
        runs: list[Measure] = []
        while len(runs) < self.repeats and sum(run.seconds for run in runs) < ENOUGH_SECONDS:
            runs.append(self._run(["graphcomm", *arguments])[0])
        return min(runs)

    def first_ever(self, arguments: Sequence[str]) -> Measure:
        """One run of ``graphcomm`` that finds no compiled kernel."""
        return self._run(["graphcomm", *arguments], NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=self.folder))[0]

    def _run(self, module: Sequence[str], **variables: str) -> tuple[Measure, str]:
        """Run ``python -m`` on `module`, and return its time and peak, and what it printed."""
        with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile("w+") as errors:
            started = time.perf_counter()
            command, environment = [sys.executable, "-m", *module], os.environ | variables
            with subprocess.Popen(
                command, stdout=printed, stderr=errors, cwd=CHECKOUT, env=environment
            ) as child:
                alarm = threading.Timer(self.timeout, child.kill)
                alarm.start()
                try:
                    _, status, usage = os.wait4(child.pid, 0)
                finally:
                    alarm.cancel()
            seconds = time.perf_counter() - started
            printed.seek(0)
            errors.seek(0)
            if status:
                print(errors.read()[-2000:], file=sys.stderr)
                return Measure(
                    failure=f"over {self.timeout:g} s" if seconds >= self.timeout else "failed"
                ), ""
            return Measure(seconds, peak_bytes(usage)), printed.read()
