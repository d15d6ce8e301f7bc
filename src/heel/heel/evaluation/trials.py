"""The one loop that runs and times contenders on tasks."""

import multiprocessing
import signal
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from heel.errors import HeelError, InputError
from heel.evaluation.contenders import Factory
from heel.evaluation.metrics import Score, score
from heel.evaluation.sequences import Task
from heel.types import Frame, Image

Transform = Callable[[Frame], Image]
"""Gives the image that the contenders see in place of the frame's own. It is not timed."""

Scores = dict[str, dict[str, Score]]
"""By contender, then by task."""

BATCH_FRAMES = 32
BATCH_BYTES = 48 << 20
"""Contenders take turns on batches: a frame is decoded once, each has warm caches for most of
its turn, and a change in the machine's load falls on all alike."""

_warm: set[str] = set()


class _Trial:
    """One contender on one task."""

    def __init__(self, factory: Factory, task: Task) -> None:
        self._contender = factory()
        self._task = task
        self._results = np.full((len(task), 6), np.nan)  # Stamp, confidence and box.
        self._done = 0
        self._cpu_sec = self._wall_sec = 0.0

    def run(self, batch: Sequence[Frame]) -> None:
        contender, first = self._contender, 0 if self._done else 1
        cpu, wall = time.process_time(), time.perf_counter()
        estimates = [contender.start(batch[0], self._task.first_box)] if first else []
        estimates += [contender.step(frame) for frame in batch[first:]]
        self._cpu_sec += time.process_time() - cpu
        self._wall_sec += time.perf_counter() - wall
        for frame, estimate in zip(batch, estimates, strict=True):
            self._results[self._done, 0] = frame.stamp
            if estimate is not None:
                self._results[self._done, 1:] = estimate.confidence, *estimate.box
            self._done += 1

    def score(self) -> Score:
        stamps, confidences, boxes = self._results[:, 0], self._results[:, 1], self._results[:, 2:]
        times = {"cpu_sec": self._cpu_sec, "wall_sec": self._wall_sec}
        return score(self._task.labels, boxes, stamps, claimed=confidences > 0, **times)


def run_task(
    task: Task,
    factories: Mapping[str, Factory],
    transform: Transform | None = None,
    progress: Callable[[int], object] = lambda frames: None,
) -> dict[str, Score]:
    """Each contender's score on one task. Its start is timed, but not making it, nor decoding."""
    trials = {name: _Trial(factory, task) for name, factory in factories.items()}
    try:
        for batch in _batches(task, transform):
            for name, trial in trials.items():
                if name not in _warm:  # Loading compiled code is not timed.
                    _Trial(factories[name], task).run(batch[:3])
                    _warm.add(name)
                trial.run(batch)
            progress(len(batch))
            batch.clear()
    except InputError as error:
        raise InputError(f"task {task.name}: {error}") from error
    return {name: trial.score() for name, trial in trials.items()}


def run_tasks(
    tasks: Sequence[Task],
    factories: Mapping[str, Factory],
    *,
    transform: Transform | None = None,
    jobs: int = 1,
    title: str = "",
) -> Scores:
    """Score every contender on every task, in up to `jobs` processes."""
    jobs = min(jobs, len(tasks))
    with tqdm(
        total=sum(map(len, tasks)), desc=title, unit="frame", disable=None, leave=False
    ) as bar:
        if jobs <= 1:
            results = {task: run_task(task, factories, transform, bar.update) for task in tasks}
        else:
            results = _in_processes(tasks, factories, transform, jobs, bar.update)
    return {name: {task.name: results[task][name] for task in tasks} for name in factories}


def _in_processes(
    tasks: Sequence[Task],
    factories: Mapping[str, Factory],
    transform: Transform | None,
    jobs: int,
    progress: Callable[[int], object],
) -> dict[Task, dict[str, Score]]:
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("spawn")  # A fork would copy ONNX Runtime's locks.
    results = {}
    with ProcessPoolExecutor(jobs, context, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        try:
            longest_first = sorted(tasks, key=len, reverse=True)
            futures = {pool.submit(run_task, t, factories, transform): t for t in longest_first}
            for future in as_completed(futures):
                results[futures[future]] = future.result()
                progress(len(futures[future]))
        except BrokenExecutor as error:
            raise HeelError("a worker was killed; if memory ran out, lower --jobs") from error
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()  # Or leaving the pool would wait for every task.
            raise
    return results


def _batches(task: Task, transform: Transform | None) -> Iterator[list[Frame]]:
    batch: list[Frame] = []
    for frame in task.frames():
        batch.append(replace(frame, image=transform(frame)) if transform else frame)
        if len(batch) == BATCH_FRAMES or len(batch) * frame.image.nbytes >= BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch
