"""The built-in convolution beside NPP, cuDNN, CuPy and cuFFT, in ms, on `valid` outputs.

A time is the median of the GPU's own, with a cold L2 cache. Run it after `make test`, with PyTorch,
CuPy and SciPy installed:  PYTHONPATH=build/python python3 bench/conv2d/gpu.py
"""

import argparse
import functools
import statistics
import sys
from collections.abc import Callable

import torch
from common import Case, CInterface, Table, drawn_cases, require_right
from cuda_peers import PEERS

import burnish.ops

SIDE = 4096
Times = dict[str, float]


@functools.cache
def other_data() -> torch.Tensor:
    return torch.ones(torch.cuda.get_device_properties(0).L2_cache_size // 2, device="cuda")


def milliseconds(call: Callable[[], object], samples: int = 15) -> float:
    events = []
    for _ in range(samples):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        other_data().sum()
        torch.cuda._sleep(1_000_000)  # So that all of a call is queued before it starts.
        start.record()
        call()
        end.record()
        events.append((start, end))
    torch.cuda.synchronize()
    return float(statistics.median(start.elapsed_time(end) for start, end in events))


def direct_floor(case: Case) -> float:
    """No direct sum can be quicker, so a direct peer need not be tried against less."""
    gpu = torch.cuda.get_device_properties(0)
    outputs = (case.width - case.filter + 1) * (case.height - case.filter + 1)
    return float(outputs * case.filter**2 / (128 * gpu.multi_processor_count * gpu.clock_rate))


class Contest:
    def __init__(self) -> None:
        self.c = CInterface()
        self.beaten: set[tuple[str, int, int]] = set()

    @functools.lru_cache(1)  # noqa: B019
    def image(self, height: int, width: int) -> tuple[torch.Tensor, object]:
        image = 2 * torch.rand(height, width, device="cuda") - 1
        return image, image.cpu().numpy()

    def measure(self, case: Case) -> tuple[Times, Times]:
        """For one size of image, call it with growing filters."""
        image, on_host = self.image(case.height, case.width)
        weights = torch.from_numpy(case.weights()).cuda()

        def checked(name: str, call: Callable[[], torch.Tensor], samples: int = 15) -> float:
            require_right(name, on_host, case.weights(), call())
            return milliseconds(call, samples)

        peers: Times = {}
        for name, make in PEERS.items():
            # cuDNN has transforms too, but only a direct sum for one channel and a large filter.
            is_hopeless = direct_floor(case) > min(peers.values(), default=1e9)
            if not is_hopeless and (name, case.width, case.height) not in self.beaten:
                peers[name] = checked(name, make(image, weights), 7)
                if peers[name] > 2 * peers["cuFFT"]:
                    self.beaten.add((name, case.width, case.height))

        out = image.new_empty(case.height - case.filter + 1, case.width - case.filter + 1)
        prepared = burnish.ops.Conv2d(case.weights())
        with self.c.route(case, image.data_ptr(), out.data_ptr(), None) as through_c:
            routes: dict[str, Callable[[], object]] = {
                "C": lambda: through_c(1),
                "Conv2d": lambda: prepared(image, out),
                "conv2d": lambda: burnish.ops.conv2d(image, weights, out),
            }
            ours = {}
            for name, route in routes.items():
                out.fill_(torch.nan)
                ours[name] = checked(name, lambda route=route: (route(), out)[1])
        return ours, peers


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="draws the untuned sizes")
    parser.add_argument("--only", choices=["targets", "untuned"])
    options = parser.parse_args()
    contest, table = Contest(), Table()
    if options.only != "untuned":
        image, copied = torch.rand(2, SIDE, SIDE, device="cuda")
        copy = milliseconds(lambda: copied.copy_(image))
        print(f"{torch.cuda.get_device_name()}: a copy takes {copy:.4f}")
        for case in [
            *(Case(SIDE, SIDE, size) for size in [3, 5, *range(7, 64)]),
            Case(8192, 8192, 50),
        ]:
            ours, peers = contest.measure(case)
            lead = 5 if case.filter <= 15 else 2
            table.add(
                case, ours, peers, 1.15 * copy if case.filter <= 5 else min(peers.values()) / lead
            )
    if options.only != "targets":
        print("\nNever slower than the best peer")
        for case in drawn_cases(options.seed):
            ours, peers = contest.measure(case)
            table.add(case, ours, peers, min(peers.values()))
    return 1 if table.misses else 0


if __name__ == "__main__":
    sys.exit(main())
