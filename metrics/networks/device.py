"""Running a network on the CPU or on CUDA, with the same numbers on both."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

import numpy as np
import torch

from paintjury.errors import PaintjuryError

MOST_LANES = 8
T = TypeVar("T")


def choose_device(name: str | None) -> torch.device:
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, number = name.partition(":")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise PaintjuryError(f"{name}: this machine has {torch.cuda.device_count()} CUDA devices. Try --device cpu.")
    return torch.device(name)


def fast_precision(device_name: str | None) -> str:
    """The lowest precision that the hardware has instructions for. Emulating one would be slower."""
    if choose_device(device_name).type == "cuda":
        return "float16"
    abilities = torch.cpu.get_capabilities()
    return "bfloat16" if any(abilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16")) else "float32"


class Runner:
    """Feeds uint8 frames to a network.

    On CUDA, in batches that shrink when memory runs out. On the CPU, in lanes that each take small batches
    through the whole network: cores that share a layer spend much of their time waiting for each other.
    """

    def __init__(self, device: torch.device, precision: str, cpu_batch: int, cuda_batch: int) -> None:
        self.device, self.precision = device, precision
        self.batch = cpu_batch if device.type == "cpu" else cuda_batch

    @property
    def exact_on_cpu(self) -> bool:
        return self.device.type == "cpu" and self.precision == "float32"

    def run(
        self,
        network: Callable[[torch.Tensor], Sequence[T]],
        frames: Sequence[np.ndarray],
        prepare: Callable[[np.ndarray], np.ndarray] = np.asarray,
    ) -> Iterator[T]:
        """One result a frame, in order. `network` gets N x 3 x H x W, in channels-last memory."""
        cores = torch.get_num_threads()
        lanes = min(cores, MOST_LANES) if self.device.type == "cpu" else 1
        running: deque[Future[list[T]]] = deque()

        def work(batch: Sequence[np.ndarray]) -> list[T]:
            return self._through(network, torch.from_numpy(np.stack([prepare(frame) for frame in batch])))

        waiting = iter(frames)
        with self._settings(cores // lanes), self.memory_errors(), ThreadPoolExecutor(lanes) as pool:
            while batch := list(islice(waiting, self.batch)):
                running.append(pool.submit(work, batch))
                if len(running) > lanes:
                    yield from running.popleft().result()
            while running:
                yield from running.popleft().result()

    def _through(self, network: Callable[[torch.Tensor], Sequence[T]], frames: torch.Tensor) -> list[T]:
        results: list[T] = []
        reduced = self.precision != "float32"
        lower = torch.autocast(self.device.type, getattr(torch, self.precision) if reduced else None, enabled=reduced)
        while len(batch := frames[len(results) : len(results) + self.batch]):
            try:
                with torch.inference_mode(), lower:
                    results += network(batch.to(self.device).permute(0, 3, 1, 2))
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self.batch = len(batch) // 2
        return results

    @contextmanager
    def memory_errors(self) -> Iterator[None]:
        try:
            yield
        except (torch.OutOfMemoryError, torch.AcceleratorError) as error:
            cause = str(error).partition(".")[0].partition("\n")[0]
            raise PaintjuryError(
                f"{self.device}: {cause}. Free the device, or choose another with --device."
            ) from error

    @contextmanager
    def _settings(self, threads: int) -> Iterator[None]:
        """torch's global settings, put back afterwards for the training loop that may have called.

        CUDA convolutions default to TF32, whose ten-bit mantissa would move float32 scores.
        """
        switches = (torch.backends.cudnn.conv, torch.backends.cuda.matmul)  # type: ignore[attr-defined]
        precisions, threads_before = [switch.fp32_precision for switch in switches], torch.get_num_threads()
        try:
            torch.set_num_threads(threads)
            for switch in switches:
                switch.fp32_precision = "ieee" if self.precision == "float32" else "tf32"
            yield
        finally:
            torch.set_num_threads(threads_before)
            for switch, precision in zip(switches, precisions, strict=True):
                switch.fp32_precision = precision


def cuda_devices() -> list[str]:
    return [
        torch.cuda.get_device_name(number) for number in range(torch.cuda.device_count() * torch.cuda.is_available())
    ]
