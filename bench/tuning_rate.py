"""Configurations tuned a second, beside Kernel Tuner: same kernel, same list, cold caches."""

import argparse
import random
import re
import shutil
import tempfile
from pathlib import Path

import peer
from harness import CONVOLUTION, Shape, tune

SOURCES = {"cpu": "convolution.cpp", "opencl": "convolution.cl", "cuda": "convolution.cu"}
PEER_LANGUAGES = {"cpu": ["C"], "opencl": ["OpenCL"], "cuda": ["nvcuda", "cupy"]}
SHAPES = {"cpu": Shape(2048, 7), "opencl": Shape(2048, 7), "cuda": Shape(4096, 15)}

# Stands in for the standard headers, which we precompile, to show the rate without that gain.
BARE_PRELUDE = """namespace std {
using ptrdiff_t = long;
template <class T> T min(T a, T b) { return b < a ? b : a; }
inline void memcpy(void* to, const void* from, unsigned long n) { __builtin_memcpy(to, from, n); }
}
"""


def copy_example(folder: Path, without_headers: bool) -> Path:
    """Leaves only parameters that change the code, and that Kernel Tuner can launch."""
    shutil.copytree(CONVOLUTION, folder)
    recipe = folder / "convolution.toml"
    text = recipe.read_text().replace("device.shared_bytes", "48 * 1024")
    recipe.write_text(re.sub(r"(?m)^(OPT|THREADS|threads|options) = .*\n", "", text))
    if without_headers:
        source = folder / SOURCES["cpu"]
        source.write_text(BARE_PRELUDE + re.sub(r"#include .*\n", "", source.read_text()))
    return recipe


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=SOURCES)
    parser.add_argument("--count", type=int, default=200, help="configurations in the list")
    parser.add_argument("--sample", type=int, help="time the peer on this many of them, at random")
    parser.add_argument("--seed", type=int, default=0, help="draws the list and the sample")
    parser.add_argument("--size", type=int, help="the image's side")
    parser.add_argument("--filter", type=int, help="the filter's side")
    parser.add_argument("--without-headers", action="store_true", help="C++ that includes nothing")
    arguments = parser.parse_args()
    usual = SHAPES[arguments.device]
    shape = Shape(arguments.size or usual.size, arguments.filter or usual.filter)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        recipe = copy_example(folder / "example", arguments.without_headers)
        flags = [f"--device={arguments.device}", f"--trials={arguments.count}"]
        flags += ["--strategy=random", f"--seed={arguments.seed}", *shape.flags()]
        run = tune(recipe, flags, folder / "burnish")
        trials = run.result["trials"]
        if any(trial["outcome"] != "ok" for trial in trials):
            raise RuntimeError(f"some candidates failed: {run.result['failures']}")
        if run.result["compiled"] <= len(trials):
            raise RuntimeError("some configurations shared their code")
        ours = len(trials) / run.seconds
        print(f"{run.result['device']['name']}, {shape.size}x{shape.size}, filter {shape.filter}")
        print(f"  Burnish: {len(trials)} configurations, each checked, in {run.seconds:.1f} s")
        mean_compile = sum(trial["compile_ms"] for trial in trials) / len(trials) / 1000
        print(f"    {mean_compile:.2f} s a compile, with every core at work")
        print("   ", {part: round(ms / 1000, 1) for part, ms in run.result["spent_ms"].items()})

        # Trials end roughly in order of compile time, so sort them before drawing.
        listed = sorted((trial["parameters"] for trial in trials), key=str)
        sample = random.Random(arguments.seed).sample(listed, arguments.sample or len(listed))
        compile_ms = {str(trial["parameters"]): trial["compile_ms"] for trial in trials}
        bias = sum(compile_ms[str(each)] for each in sample) / len(sample)
        bias /= sum(compile_ms.values()) / len(listed)
        source = (recipe.parent / SOURCES[arguments.device]).read_text()
        rates = []
        for language in PEER_LANGUAGES[arguments.device]:
            try:
                rates.append(peer.rate(language, source, shape, sample, folder / language))
            except ValueError as error:  # Its CuPy route cannot read some cards' UUIDs.
                print(f"  Kernel Tuner ({language}) failed: {error}")
    if len(sample) < len(listed):
        print(f"  The sample compiles in {bias:.2f} of the list's mean time; that is divided out")
    theirs = max(rates) * bias
    print(f"  Burnish {ours:.2f}/s, Kernel Tuner {theirs:.2f}/s: {ours / theirs:.2f} times")


if __name__ == "__main__":
    main()
