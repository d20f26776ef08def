"""Run jobs on joblib's active back end, and hand each back the moment that it ends."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import joblib
from sklearn.utils.parallel import Parallel, delayed  # these carry scikit-learn's configuration

from nofluke.sklearn.fitting import Finished, Job, run_job
from nofluke.sklearn.inputs import Dataset

_QUEUED_ON_A_CLUSTER = 1000  # so that workers which join later find work
_FITS_A_WORKER = 4


def run_jobs(
    jobs: Mapping[int, Job], datasets: Mapping[str, Dataset], n_jobs: int | None
) -> Iterator[tuple[int, Finished]]:
    if not jobs:
        return
    backend, _ = joblib.parallel.get_active_backend()
    # A batch would hold finished fits back from the store until its last one ends.
    options: dict[str, Any] = {"n_jobs": n_jobs, "batch_size": 1}
    work, shared = _numbered, datasets
    if type(backend).__name__ == "DaskDistributedBackend":
        needed = dict.fromkeys(job.dataset for job in jobs.values())
        shared = {name: _sent(backend.client, datasets[name]) for name in needed}
        queued = max(_QUEUED_ON_A_CLUSTER, 2 * sum(backend.client.nthreads().values()))
        options |= {"backend": _mended(backend), "n_jobs": -1, "pre_dispatch": queued}
        work = _numbered_on_one_worker
    calls = [delayed(work)(number, job, shared[job.dataset]) for number, job in jobs.items()]
    if backend.supports_return_generator:
        yield from Parallel(return_as="generator_unordered", **options)(calls)
        return
    # A back end such as multiprocessing hands back only whole lists, so the lists are kept short.
    with Parallel(**options) as parallel:
        size = _FITS_A_WORKER * joblib.effective_n_jobs(parallel.n_jobs)
        for start in range(0, len(calls), size):
            yield from parallel(calls[start : start + size])


def _numbered(number: int, job: Job, data: Dataset) -> tuple[int, Finished]:
    return number, run_job(job, data)


def _numbered_on_one_worker(number: int, job: Job, data: Dataset) -> tuple[int, Finished]:
    """Left to Dask, an estimator's own parallel loops would scatter its rows on every fit."""
    with joblib.parallel_config(backend="threading"):
        return _numbered(number, job, data)


def _sent(client: Any, data: Dataset) -> Any:
    """As a task, which the scheduler keeps. Scattered data dies with the workers that hold it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(_dataset, data, pure=False)


def _dataset(data: Dataset) -> Dataset:
    return data


def _mended(backend: Any) -> Any:
    class Mended(type(backend)):  # type: ignore[misc]
        def effective_n_jobs(self, n_jobs: int) -> int:
            """Told of a single core, joblib would do the work here and not on the cluster."""
            return max(2, int(super().effective_n_jobs(n_jobs)))

        def submit(self, func: Any, callback: Any = None) -> Any:
            """joblib would wait for ever on a task that Dask gives up on."""
            future = super().submit(func, callback)
            future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
            return future

    return Mended(
        client=backend.client,
        wait_for_workers_timeout=backend.wait_for_workers_timeout,
        **backend.submit_kwargs,
    )
