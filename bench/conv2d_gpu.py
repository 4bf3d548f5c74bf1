"""The built-in convolution beside NPP, cuDNN, CuPy and cuFFT, in ms, on `valid` outputs.

A time is the median of the GPU's own, with a cold L2 cache. Run it after `make test`, with PyTorch,
CuPy and SciPy installed:  PYTHONPATH=build/python python3 bench/conv2d_gpu.py
"""

import argparse
import functools
import math
import sys

import torch
from conv2d_common import Case, CInterface, Floats, Table, drawn_cases, require_right
from conv2d_peers import PEERS, Peer
from gpu_timing import cold_milliseconds
from timing import Times

import burnish.ops

SIDE = 4096


def direct_floor(case: Case) -> float:
    """No direct sum can be quicker. All the peers but the first are direct sums."""
    gpu = torch.cuda.get_device_properties(0)
    outputs = (case.width - case.filter + 1) * (case.height - case.filter + 1)
    return float(outputs * case.filter**2 / (128 * gpu.multi_processor_count * gpu.clock_rate))


@functools.lru_cache(1)
def random_image(height: int, width: int) -> tuple[torch.Tensor, Floats]:
    image = 2 * torch.rand(height, width, device="cuda") - 1
    return image, image.cpu().numpy()


def checked_time(case: Case, name: str, call: Peer) -> float:
    require_right(name, random_image(case.height, case.width)[1], case.weights, call())
    return cold_milliseconds({name: call})[name]


def time_peers(case: Case, beaten: set[str]) -> Times:
    """Leaves out those that were `beaten` badly at a smaller filter, and adds to them."""
    image, weights = random_image(case.height, case.width)[0], torch.tensor(case.weights).cuda()
    peers: Times = {}
    for name, make in PEERS.items():
        if name not in beaten and direct_floor(case) < min(peers.values(), default=math.inf):
            peers[name] = checked_time(case, name, make(image, weights))
            if peers[name] > 2 * peers["cuFFT"]:
                beaten.add(name)
    return peers


def time_ours(case: Case, c: CInterface) -> Times:
    """`conv2d` is given its weights on the GPU in each call, so it transforms them each time."""
    image, weights = random_image(case.height, case.width)[0], torch.tensor(case.weights).cuda()
    out = image.new_empty(case.height - case.filter + 1, case.width - case.filter + 1)
    prepared = burnish.ops.Conv2d(case.weights)
    with c.route(case, image.data_ptr(), out.data_ptr(), None) as route:

        def through_c() -> torch.Tensor:
            route(1)
            return out

        calls: dict[str, Peer] = {
            "C": through_c,
            "Conv2d": lambda: prepared(image, out),
            "conv2d": lambda: burnish.ops.conv2d(image, weights, out),
        }
        ours = {}
        for name, call in calls.items():
            out.fill_(torch.nan)
            ours[name] = checked_time(case, name, call)
    return ours


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="draws the untuned sizes")
    seed = parser.parse_args().seed
    c, table = CInterface(), Table()
    image, copied = torch.rand(2, SIDE, SIDE, device="cuda")
    copy = cold_milliseconds({"copy": lambda: copied.copy_(image)})["copy"]
    print(f"{torch.cuda.get_device_name()}: a copy takes {copy:.4f}")

    beaten: set[str] = set()
    for size in (3, 5, *range(7, 64)):
        case = Case(SIDE, SIDE, size)
        peers = time_peers(case, beaten)
        limit = 1.15 * copy if size <= 5 else min(peers.values()) / (5 if size <= 15 else 2)
        table.add(case, time_ours(case, c), peers, limit)

    others = [(Case(8192, 8192, 50), 2), (Case(SIDE, SIDE, 129), 1)]
    for case, lead in others + [(case, 1) for case in drawn_cases(seed)]:
        peers = time_peers(case, set())
        table.add(case, time_ours(case, c), peers, min(peers.values()) / lead)
    return 1 if table.misses else 0


if __name__ == "__main__":
    sys.exit(main())
