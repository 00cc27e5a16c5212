"""Runs each engine in a process of its own, one at a time, and keeps the peers' results."""

import json
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from benchmarks import kafka, network
from benchmarks.engines import forms
from benchmarks.machine import processor, version
from benchmarks.model import OURS, Measurement, Settings, Workload, digest
from benchmarks.worker import Job

HERE = Path(__file__).resolve().parent
# A change to one of these makes the kept results stale.
_METHOD = [(HERE / f"{name}.py").read_text() for name in ("checksum", "data", "engines", "functions", "jvm", "worker")]

Results = dict[tuple[Workload, str], list[Measurement]]


def measure(workloads: Sequence[Workload], engines: Sequence[str], settings: Settings, reuse_peers: bool) -> Results:
    """For each workload and engine, one measurement per form."""
    results: Results = {}
    for engine in engines:
        for form in dict.fromkeys(form for workload in workloads for form in _forms(engine, workload)):
            paths = {w: _path(w, engine, form, settings) for w in workloads if form in _forms(engine, w)}
            kept = {w: path for w, path in paths.items() if reuse_peers and path.exists()}
            for workload, path in kept.items():
                results.setdefault((workload, engine), []).append(Measurement(**json.loads(path.read_text())))
            for workload, result in _run(engine, form, [w for w in paths if w not in kept], settings):
                results.setdefault((workload, engine), []).append(result)
                if engine != OURS and not result.error:
                    paths[workload].parent.mkdir(parents=True, exist_ok=True)
                    paths[workload].write_text(json.dumps(asdict(result)))
    return results


def _forms(engine: str, workload: Workload) -> tuple[str, ...]:
    if workload.kind == "network" and workload.spellings(engine):
        return (network.FORM,)
    return (kafka.FORM,) if workload.kind == "kafka" and workload.spellings(engine) else forms(engine, workload)


def _path(workload: Workload, engine: str, form: str, settings: Settings) -> Path:
    code = (workload.spellings(engine), workload.setup, workload.kind, workload.rows, workload.ordered_by)
    key = digest(code, form, settings.size, settings.variant, version(engine), processor(), _METHOD)
    return Path(settings.cache, "results", f"{engine}-{key}.json")


def _run(
    engine: str, form: str, workloads: list[Workload], settings: Settings
) -> Iterator[tuple[Workload, Measurement]]:
    """A workload that kills its process is reported as failed, and the rest get a new process."""
    while workloads:
        print(f"Measuring {len(workloads)} workloads on {engine} {form}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            job = Job(engine, form, tuple(workloads), settings, scratch)
            if form == network.FORM:
                job = network.NetworkJob(engine, form, job.workloads, settings, scratch)
            if form == kafka.FORM:
                job = kafka.KafkaJob(engine, form, job.workloads, settings, scratch, kafka.shared_broker(settings))
            Path(job.results_path).touch()
            command = [sys.executable, "-c", "from benchmarks.worker import main; main()"]
            process = subprocess.run(command, input=pickle.dumps(job), cwd=HERE.parent, capture_output=True)
            done = [Measurement(**json.loads(line)) for line in Path(job.results_path).read_text().splitlines()]
        if len(done) < len(workloads):
            print(process.stderr.decode(errors="replace")[:3000], file=sys.stderr)
            done.append(Measurement(form=form, error=f"the process ended with status {process.returncode}"))
        yield from zip(workloads, done, strict=False)
        workloads = workloads[len(done) :]
