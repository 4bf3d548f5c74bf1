"""The built-in conv2d, as an ordinary recipe."""

import pytest

SMALL = ["--dim=width=150", "--dim=height=90"]
# Each kernel, in each of its forms.
KERNELS = {
    "cpp": [("cpu_direct", False), ("cpu_separable", True), ("cpu_fft", False)],
    "cl": [("opencl_tiled", False), ("opencl_tiled", True)],
    "cu": [("cuda_tiled", False), ("cuda_tiled", True), ("cuda_fft", False)],
}


@pytest.mark.parametrize("separable", [False, True])
def test_each_kernel_passes_a_probe(anywhere, separable):
    device = anywhere.device
    for kernel in [name for name, form in KERNELS[device.extension] if form == separable]:
        flags = [f"--device={device.id}", f"--kernel={kernel}", f"--dim=separable={separable}"]
        if device.extension == "cl":
            flags += ["--adapter-policy=any", "--set=ROWS=4", "--set=PIECE=5"]  # Quick to compile.
        result = anywhere.run("probe", "conv2d", *flags, *SMALL, "--shapes=32")
        assert result.status == 0, result.out + result.err


def test_bench_compares_kernels_and_threads_at_any_size(project):
    flags = ["--device=cpu", "--threads=1,2", "--no-ceilings", "--iterations=3", "--json"]
    rows = project.run("bench", "conv2d", *SMALL, "--dim=filter=4", *flags).json["rows"]
    timed = {(row["kernel"], row["check"]) for row in rows if row["time_ms"]}
    assert timed == {("cpu_direct", "ok"), ("cpu_fft", "ok")}
    assert {row["dimensions"]["filter_height"] for row in rows} == {4}
