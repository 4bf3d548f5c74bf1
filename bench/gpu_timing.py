"""The GPU's own time for a call, with a cold L2 cache."""

import functools
import itertools
import statistics
from collections.abc import Callable, Mapping

import cupy
import torch
from timing import Times

# As `burnish bench` does it. A large kernel, such as PyTorch's sum, would also evict code.
FLUSH = """extern "C" __global__ void flush(float4* data) {
  const float4 four = data[blockIdx.x * blockDim.x + threadIdx.x];
  if (four.x + four.y + four.z + four.w != 0) data[0] = four;
}"""


@functools.cache
def cache_flusher() -> Callable[[], object]:
    """It reads other data, twice the size of the L2 cache."""
    blocks = 2 * torch.cuda.get_device_properties(0).L2_cache_size // (16 * 256)
    data, kernel = cupy.zeros((blocks, 256, 4), "f4"), cupy.RawKernel(FLUSH, "flush")
    return lambda: kernel((blocks,), (256,), (data,))


def cold_milliseconds(calls: Mapping[str, Callable[[], object]], rounds: int = 3) -> Times:
    """Medians. The calls take turns of five samples, after one that brings back their own code."""
    events: dict[str, list[tuple[torch.cuda.Event, torch.cuda.Event]]] = {n: [] for n in calls}
    for _, (name, call), sample in itertools.product(range(rounds), calls.items(), range(6)):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        cache_flusher()()
        torch.cuda._sleep(1_000_000)  # So that all of a call is queued before it starts.
        start.record()
        call()
        end.record()
        if sample > 0:
            events[name].append((start, end))
    torch.cuda.synchronize()
    return {
        name: float(statistics.median(start.elapsed_time(end) for start, end in pairs))
        for name, pairs in events.items()
    }
