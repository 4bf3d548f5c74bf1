"""What an application gets from a bundle, through the C ABI."""

import ctypes as c
import random
import struct
from concurrent.futures import ThreadPoolExecutor

import application as app
import numpy as np
import pytest
from application import Bundle, patch, refusal
from project import BUFFERS, CPU, DOUBLE, ROOT, SIGNATURE, Project

SCALED = {
    "top": "[scalars]\nalpha = { default = 2.0, range = [-3.0, 3.0] }\n"
    "shift = { default = 1, range = [0, 9] }",
    "signature": "GLOBAL float* out, GLOBAL float* x, long n, float alpha, int shift",
    "arguments": '["out", "x", "n", "alpha", "2 * shift"]',
    "body": "out[i] = alpha * x[i] + shift;",
    "reference": "out[i] = alpha * x[i] + shift;",
    "size": 1000,
}


def ramp(n):
    return np.arange(n, dtype=np.float32)


def doubles(bundle, n, **fields):
    return (bundle.prepare({"n": n}, **fields).run(ramp(n), ramp(n)) == 2 * ramp(n)).all()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """A bundle's bytes: out = 2 * x, on the CPU."""
    return Project(tmp_path_factory.mktemp("plain")).create(size=1000).ship().read_bytes()


def test_any_shape_and_any_scalars(anywhere):
    bundle = Bundle(anywhere.create(**SCALED).ship(), anywhere.device)
    assert bundle.select({"n": 1000}).match == app.EXACT
    for n in (1, 997, 600_000):
        stage = bundle.prepare({"n": n})
        assert (stage.pick.match, stage.buffer(1).name, stage.buffer(1).bytes) == (
            app.PREDICTED,
            b"out",
            4 * n,
        )
        for alpha, shift in [(2, 1), (-0.5, 1), (-0.5, 1), (3, 7)]:
            assert (
                stage.run(ramp(n), ramp(n), scalars=[alpha, shift]) == alpha * ramp(n) + 2 * shift
            ).all()
    assert stage.signature.names[:2] == [b"alpha", b"shift"]

    x, out = bundle.host.upload(ramp(n)), bundle.host.upload(ramp(n))
    for handles, scalars, words in [
        ([x, out], [1, 0.25], "i32, which cannot hold 0.5"),
        ([x, out], [1e300, 1], "f32, which cannot hold"),
        ([x, out], [1], "takes 2 scalars (alpha, shift), not 1"),
        ([x], [1, 1], "takes 2 buffers (x, out), not 1"),
        ([None, out], [1, 1], "'x' is null"),
        ([out, out], [1, 1], "output 'out' overlaps 'x'"),
    ]:
        assert words in refusal(app.INVALID_ARGUMENT, stage.launch, handles, scalars)
    assert (bundle.host.download(out, ramp(n)) == ramp(n)).all()
    assert (stage.run(ramp(n), ramp(n), scalars=[3, 7]) == 3 * ramp(n) + 14).all()


def test_the_matrix_product_owns_its_weights(with_cpp_features):
    project = with_cpp_features
    recipe = str(ROOT / "examples/matmul/matmul.toml")
    shapes = ["--dim=m=1,40", "--dim=n=50", "--dim=k=300", "--device", project.device.id]
    assert project.run("tune", recipe, "--trials=3", *shapes).status == 0
    assert project.run("bundle", recipe, "-o", "a.bundle", "--calibrate=2").status == 0
    bundle = Bundle(project.folder / "a.bundle", project.device)
    draws = np.random.default_rng(0)
    stages = []
    for m, n, k in [(1, 1, 1), (1, 251, 127), (67, 3, 509)]:
        a, b = (draws.integers(-4, 5, shape).astype(np.float32) for shape in [(m, k), (k, n)])
        shape = {"m": m, "n": n, "k": k}
        for name, _ in bundle.explain(shape):
            weights = b.copy()
            stages.append((bundle.prepare(shape, fixed={"b": weights}, pin=name), a, a @ b))
            weights[:] = np.nan
    assert "lacks fixed buffer 'b'" in refusal(app.INVALID_ARGUMENT, bundle.prepare, shape)
    assert "this shape needs" in refusal(
        app.INVALID_ARGUMENT, bundle.prepare, shape, fixed={"b": b[1:]}
    )
    del bundle  # Its stages go on working.
    for stage, a, product in stages:
        assert (stage.run(a, np.empty_like(product), scalars=[2]) == 2 * product).all()


@pytest.mark.parametrize("through", ["a once stage", "a symbol", "nothing"])
def test_fixed_buffers_can_be_replaced(anywhere, through):
    if through == "a symbol" and anywhere.device.extension != "cu":
        return  # Only CUDA has them.
    stages = """[[kernel.k.stage]]
once = true
entry = "pack"
arguments = ["packed", "w"]
[[kernel.k.stage]]
arguments = ["out", "x", "n", "packed"]"""
    anywhere.create(
        "out[i] = table[0] * x[i];" if through == "a symbol" else "out[i] = w[0] * x[i];",
        reference="out[i] = w[0] * x[i];",
        before="__constant__ float table[2];"
        if through == "a symbol"
        else "KERNEL pack(GLOBAL float* to, GLOBAL float* w) { EACH(i, 2) to[i] = w[i]; }",
        signature=f"{SIGNATURE}, GLOBAL float* w",
        arguments='["out", "x", "n", "w"]',
        buffers=f'{BUFFERS}\nw = {{ type = "f32", shape = [2], fixed = true }}\n'
        + 'packed = { type = "f32", shape = [2], access = "scratch" }'
        * (through == "a once stage"),
        kernel={"a once stage": stages, "a symbol": 'symbols = { table = "w" }'}.get(through, ""),
        size=500,
    )
    bundle, w = Bundle(anywhere.ship(), anywhere.device), np.ones(2, np.float32)
    stage = bundle.prepare({"n": 9}, fixed={"w": w}, will_set_fixed=1)
    x, outs = bundle.host.upload(ramp(9)), [bundle.host.upload(ramp(9)) for _ in range(4)]
    for factor, out in enumerate(outs):
        w[:] = factor
        stage.set_fixed("w", w, is_on_device=factor % 2)
        w[:] = np.nan
        stage.launch([x, out])
    for factor, out in enumerate(outs):
        assert (bundle.host.download(out, ramp(9)) == factor * ramp(9)).all()

    assert "this shape needs 8" in refusal(app.INVALID_ARGUMENT, stage.set_fixed, "w", w[:1])
    assert "unknown fixed buffer 'x'" in refusal(app.INVALID_ARGUMENT, stage.set_fixed, "x", w)
    assert (stage.run(ramp(9), ramp(9)) == 3 * ramp(9)).all()
    lent = bundle.host.upload(np.full(9, 5, np.float32))
    stage.lend_fixed("w", lent, w.nbytes)
    assert (stage.run(ramp(9), ramp(9)) == 5 * ramp(9)).all()
    if "opencl" not in anywhere.device.id:
        assert "overlaps a fixed buffer" in refusal(app.INVALID_ARGUMENT, stage.launch, [x, lent])
    stage.set_fixed("w", np.ones(2, np.float32))
    assert (stage.run(ramp(9), ramp(9)) == ramp(9)).all()
    assert (bundle.host.download(lent, ramp(9)) == 5).all()
    # A program from before that field has a shorter request.
    older = bundle.prepare({"n": 9}, fixed={"w": w}, will_set_fixed=1, struct_size=104)
    assert "without will_set_fixed" in refusal(app.INVALID_ARGUMENT, older.set_fixed, "w", w)


def test_choices_optional_buffers_and_a_clock(anywhere):
    body = "next[i] = out[i] + time + (bias ? bias[i] : 0);"
    anywhere.create(
        body,
        reference=body,
        top='clock = { steps = 3, dt = "rate", swap = [["out", "next"]] }\n'
        '[choices]\nmode = ["plain", "biased", "never"]\n'
        "[scalars]\nrate = { default = 0.5, range = [0.0, 2.0] }",
        buffers="""bias = { type = "f32", shape = ["n"], when = "mode == 'biased'" }
out = { type = "f32", shape = ["n"], access = "readwrite" }
next = { type = "f32", shape = ["n"], access = "scratch" }""",
        signature="GLOBAL float* next, GLOBAL float* out, GLOBAL float* bias, long n, float time",
        arguments='["next", "out", "bias", "n", "time"]',
        size=500,
    )
    bundle = Bundle(anywhere.ship("--dim=mode=plain,biased"), anywhere.device)
    for rate in (1, 2):
        assert (
            bundle.prepare({"n": 9}).run(None, ramp(9), scalars=[rate]) == ramp(9) + 3 * rate
        ).all()
    biased = bundle.prepare({"n": 9, "mode": "biased"})
    assert (biased.run(ramp(9), ramp(9), scalars=[1]) == 4 * ramp(9) + 3).all()
    assert "only for mode == " in refusal(app.NO_ENTRY, bundle.prepare, {"n": 9, "mode": "never"})


def test_a_pointer_less_aligned_than_was_checked_is_refused(project):
    body = "out[i] = (long)x % 32 == 0 ? 2 * x[i] : 0;"
    bundle = Bundle(project.create(body, size=100).ship(), CPU)
    stage = bundle.prepare({"n": 8})
    out = bundle.host.upload(ramp(8), offset=32)
    stage.launch([bundle.host.upload(ramp(8), offset=96), out])
    assert (bundle.host.download(out, ramp(8)) == 2 * ramp(8)).all()
    message = refusal(
        app.INVALID_ARGUMENT, stage.launch, [bundle.host.upload(ramp(8), offset=16), out]
    )
    assert "must be aligned to 32 bytes" in message
    assert bundle.explain({"n": 8}, alignment=16) == [
        (b"k MODE=0", b"it needs buffers aligned to 32 bytes")
    ]


def test_buffers_are_not_taken_to_be_aligned_alike(project):
    body = "out[i] = ((long)x - (long)out) % 32 == 0 ? 2 * x[i] : 0;"
    assert Bundle(project.create(body, size=100).ship(), CPU).select({"n": 8}).alignment == 32


def test_a_kernel_that_counts_on_its_threads_is_not_launched_with_fewer(project):
    project.create(
        size=100, signature=f"{SIGNATURE}, int parts", arguments='["out", "x", "n", "device.cores"]'
    )
    project.write_kernel(f"""#include <omp.h>
KERNEL run({SIGNATURE}, int parts) {{
#pragma omp parallel
  for (long i = omp_get_thread_num(); i < n; i += parts) {DOUBLE}
}}""")
    bundle = Bundle(project.ship(), CPU)
    assert doubles(bundle, 77, threads=2)
    openmp = c.CDLL("libgomp.so.1")
    levels = openmp.omp_get_max_active_levels()
    openmp.omp_set_max_active_levels(0)
    try:
        assert "request one thread" in refusal(app.DEVICE_ERROR, doubles, bundle, 77, threads=2)
        assert doubles(bundle, 77, threads=1)
    finally:
        openmp.omp_set_max_active_levels(levels)


def test_a_launch_at_the_elements_own_alignment(with_cpp_features):
    bundle = Bundle(with_cpp_features.create(size=100).ship(), with_cpp_features.device)
    x, out = (bundle.host.upload(ramp(99), offset=4) for _ in range(2))
    stage = bundle.prepare({"n": 98})
    stage.launch([x, out])
    assert (bundle.host.download(out, ramp(98)) == 2 * ramp(98)).all()
    assert "aligned to 4" in refusal(app.INVALID_ARGUMENT, stage.launch, [x + 2, out])
    assert "overlaps" in refusal(app.INVALID_ARGUMENT, stage.launch, [x, x + 4 * 97])


def test_a_single_launch_counts_the_once_stage(project):
    project.create(
        size=2000,
        buffers="""x = { type = "f32", shape = ["n"] }
out = { type = "f32", shape = ["n"], access = "write" }
table = { type = "f32", shape = [1], access = "scratch" }""",
    )
    project.write_kernel("""
KERNEL fill(float* table) { for (volatile int j = 0; j < 3000000; j = j + 1) *table = 2; }
KERNEL run(float* out, float* x, long n) {
  EACH(i, n) for (volatile int j = 0; j < 1 + 30 * MODE; j = j + 1) out[i] = 2 * x[i];
}""")
    text = (project.folder / "recipe.toml").read_text().split("[kernel.k]")[0]
    project.write(
        "recipe.toml",
        text
        + """[kernel.k]
source = "kernel.cpp"
parameters = { MODE = [0, 1] }
stage = [{ name = "fill", entry = "fill", arguments = ["table"], once = true, when = "MODE == 0" },
         { name = "run", entry = "run", arguments = ["out", "x", "n"] }]
""",
    )
    bundle = Bundle(project.ship(), CPU)
    assert [bundle.select({"n": 2000}, launches=count).name for count in (0, 1)] == [
        b"k MODE=0",
        b"k MODE=1",
    ]


@pytest.mark.parametrize(
    ("shape", "fields", "status", "words"),
    [
        ({}, {}, app.INVALID_ARGUMENT, "lacks dimension 'n'"),
        ({"m": 1}, {}, app.INVALID_ARGUMENT, "unknown dimension or choice 'm'"),
        ({"n": -1}, {}, app.INVALID_ARGUMENT, "a negative number"),
        ({"n": 0}, {}, app.INVALID_ARGUMENT, "needs n >= 1"),
        ({"n": 2**62}, {}, app.INVALID_ARGUMENT, "overflows"),
        ({"n": 1}, {"backend": 77}, app.INVALID_ARGUMENT, "no backend 77"),
        ({"n": 1}, {"recipe": b"other"}, app.NO_ENTRY, "unknown recipe 'other'"),
        ({"n": 1}, {"pin": b"k MODE=9"}, app.NO_ENTRY, "did you mean 'k MODE=0'"),
        ({"n": 1}, {"struct_size": 96}, app.ABI_MISMATCH, "is 96 in this program, and 104 in"),
    ],
    ids=range(9),
)
def test_a_bad_request_is_a_status_and_prints_nothing(plain, capfd, shape, fields, status, words):
    assert words in refusal(status, Bundle(plain, CPU).prepare, shape, **fields)
    assert capfd.readouterr() == ("", "")


def test_a_longer_struct_works_unless_it_sets_what_we_do_not_know(plain):
    bundle = Bundle(plain, CPU)
    known = bundle.request({"n": 5}, struct_size=c.sizeof(app.Request) + 8)
    size = c.sizeof(app.Candidate)
    pick = c.create_string_buffer(struct.pack("<Q", size + 8) + b"\xff" * (size + 8))
    app.call("select", bundle.handle, bytes(known) + bytes(8), pick)
    assert app.Candidate.from_buffer(pick).name == b"k MODE=0"
    assert pick.raw[size : size + 16] == bytes(8) + b"\xff" * 8
    later = bytes(known) + struct.pack("<Q", 1)
    assert "does not know" in refusal(
        app.ABI_MISMATCH, app.call, "select", bundle.handle, later, pick
    )


def test_null_pointers_are_statuses(plain):
    bundle = Bundle(plain, CPU)
    request = c.byref(bundle.request({"n": 5}))
    for name, *arguments in [
        ("open_unchecked", None, None),
        ("select", None, request, None),
        ("select", bundle.handle, None, None),
        ("select", bundle.handle, request, None),
        ("explain", bundle.handle, request, None, None),
        ("prepare", bundle.handle, request, None),
        ("launch", None, None, app.Size(0), None, app.Size(0)),
    ]:
        assert "is null" in refusal(app.INVALID_ARGUMENT, app.call, name, *arguments)


def test_a_damaged_bundle_is_refused_before_its_code_loads(project):
    marker = project.folder / "loaded"
    loader = f'#include <cstdio>\nstatic FILE* mark = fopen("{marker}", "w");'
    good = project.create(before=loader, size=100).ship().read_bytes()
    marker.unlink()
    draws = random.Random(0)
    for at in [*range(40), *draws.sample(range(len(good)), 300)]:
        flipped = bytearray(good)
        flipped[at] ^= 1 << draws.randrange(8)
        refusal(app.BAD_BUNDLE, Bundle, bytes(flipped), CPU)
        refusal(app.BAD_BUNDLE, Bundle, good[:at], CPU)
    later = good[:8] + struct.pack("<I", 2) + good[12:]
    assert "has format 2, and this version of Burnish reads format 1" in refusal(
        app.BAD_BUNDLE, Bundle, later, CPU
    )
    assert "No such file" in refusal(app.SYSTEM_ERROR, Bundle, project.folder / "none", CPU)
    bundle = Bundle(good, CPU)
    bundle.select({"n": 5})
    assert not marker.exists()
    bundle.prepare({"n": 5})
    assert marker.exists()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b"x86_64\0", b"sparc9\0", "it is code for sparc9"),
        (b"__SSE3__\0", b"__SSE9__\0", "it needs SSE9"),
    ],
    ids=["architecture", "instructions"],
)
def test_code_for_another_cpu_is_never_loaded(plain, tmp_path, old, new, words):
    if b"x86_64" not in plain:
        pytest.skip("the names are those of x86")
    path = tmp_path / "a.bundle"
    path.write_bytes(plain)
    patch(path, old, new)
    assert words in refusal(app.NO_ENTRY, Bundle(path, CPU).prepare, {"n": 5})


def test_a_sibling_device_gets_a_fallback_that_works(anywhere):
    path = anywhere.create(size=100).ship()
    name = anywhere.explain()["device"]["name"].encode()
    patch(path, name + b"\0", name[:-1] + b"?\0")
    bundle = Bundle(path, anywhere.device)
    pick = bundle.select({"n": 100})
    assert (pick.match, b"it was measured on" in pick.reason) == (app.FALLBACK, True)
    assert doubles(bundle, 100)


def test_opencl_survives_a_driver_update_with_no_sources(opencl):
    opencl.write("sub/factor.h", '#pragma once\n#include "../two.h"\nenum { factor = TWO };\n')
    opencl.write("two.h", "#define TWO 2\n")
    includes = '#include "sub/factor.h"\n#include "sub/factor.h"'
    opencl.create("out[i] = factor * x[i];", before=includes, size=100)
    driver = opencl.tune().json["device"]["driver"].encode()
    path = opencl.ship()
    for name in ("sub/factor.h", "two.h", "kernel.cl"):
        (opencl.folder / name).unlink()
    patch(path, driver + b"\0", b"0" * len(driver) + b"\0")
    patch(path, b"#define TWO 2", b"#define TWO 3")  # To show that it is the source that runs.
    assert (
        Bundle(path, opencl.device).prepare({"n": 77}).run(ramp(77), ramp(77)) == 3 * ramp(77)
    ).all()


@pytest.mark.parametrize("device", ["opencl"], indirect=True)
def test_a_bundle_of_format_1_still_works(anywhere):
    """Of out = alpha * x, for PoCL. Never write it again."""
    path = ROOT / "tests/data/format-1.bundle"
    pick = anywhere.explain("--device=pthread", "--dim=n=5000", file=str(path))["pick"]
    assert (pick["name"], pick["estimated_ms"]) == ("k BLOCK=64", pytest.approx(0.002225785))
    stage = Bundle(path, anywhere.device).prepare({"n": 77})
    assert (stage.run(ramp(77), ramp(77), scalars=[3]) == 3 * ramp(77)).all()


def test_opencl_refuses_a_buffer_that_is_too_small(opencl):
    stage = Bundle(opencl.create(size=100).ship(), opencl.device).prepare({"n": 50})
    assert "'out' has 196 bytes" in refusal(app.INVALID_ARGUMENT, stage.run, ramp(50), ramp(49))


def test_cuda_falls_back_to_ptx_and_no_further(cuda):
    path = cuda.create(size=100).ship()
    patch(path, b"\x7fELF", b"\x7fXYZ")
    assert doubles(Bundle(path, cuda.device), 77)
    target = cuda.explain()["targets"][0]["entries"][0]["needs"][0].encode()
    patch(path, target + b"\0", b"sm_" + b"9" * (len(target) - 3) + b"\0")
    assert "it needs sm_99" in refusal(app.NO_ENTRY, Bundle(path, cuda.device).prepare, {"n": 5})


def test_launches_can_be_captured_in_a_graph(cuda):
    buffers = BUFFERS.replace('"write"', '"write", clear = 0')
    body = SCALED["body"].replace("=", "+=")
    bundle = Bundle(cuda.create(**SCALED | {"buffers": buffers, "body": body}).ship(), cuda.device)
    host, stage = bundle.host, bundle.prepare({"n": 77}, queue=None)
    x, y, z = (host.upload(ramp(77)) for _ in range(3))
    graph, runnable = app.Pointer(), app.Pointer()
    app.call("set_queue", stage.handle, host.queue)
    host.do("cuStreamBeginCapture_v2", host.queue, 0)
    stage.launch([x, y], [2, 0])
    stage.launch([y, z], [3, 1])
    host.do("cuStreamEndCapture", host.queue, c.byref(graph))
    assert (host.download(z, ramp(77)) == ramp(77)).all()
    host.do("cuGraphInstantiateWithFlags", c.byref(runnable), graph, c.c_uint64(0))
    for _ in range(2):
        host.do("cuGraphLaunch", runnable, host.queue)
    assert (host.download(z, ramp(77)) == 6 * ramp(77) + 2).all()


def test_threads_share_a_bundle(with_cpp_features):
    bundle = Bundle(with_cpp_features.create(DOUBLE, size=100).ship(), with_cpp_features.device)
    memory = [[bundle.host.upload(ramp(n)) for _ in range(2)] for n in range(1, 65)]

    def work(n):  # On a thread with no current context.
        stage = bundle.prepare({"n": n})
        stage.launch(memory[n - 1])
        return stage

    with ThreadPoolExecutor(8) as pool:
        stages = list(pool.map(work, range(1, 65)))
    for n, stage in enumerate(stages, 1):
        assert (stage.host.download(memory[n - 1][1], ramp(n)) == 2 * ramp(n)).all()
