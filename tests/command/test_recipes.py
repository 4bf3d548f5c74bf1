"""What a recipe can say."""

import numpy as np
import pytest
from project import BUFFERS, CPU, DOUBLE, PRELUDES, SIGNATURE, by_mode


def test_parameters_of_every_kind_reach_the_source(anywhere):
    anywhere.create(
        "TYPE half_of = x[i] * SCALE;\n#if FAST && TYPE_float\nout[i] = COUNT * half_of;\n#endif\n",
        parameters='TYPE = ["float", "int"]\nSCALE = [0.5]\nFAST = [true, false]\nCOUNT = "[4]"',
    )
    trials = anywhere.tune().json["trials"]
    good = [trial["parameters"] for trial in trials if trial["outcome"] == "ok"]
    assert good == [{"TYPE": "float", "SCALE": 0.5, "FAST": True, "COUNT": 4}]
    assert anywhere.tune().json["reused"] == 4


def test_configurations_with_the_same_code_compile_once(anywhere):
    body = f"\n#if TILED\nout[i] = (2 + 0 * TILE) * x[i];\n#else\n{DOUBLE}\n#endif\n"
    parameters = "TILED = [0, 1]\nTILE = [1, 2, 3]\nUNUSED = [1, 2]"
    result = anywhere.create(body, parameters=parameters, size=100, reference=None).tune().json
    evictor = 1 if anywhere.device.is_gpu else 0
    assert (len(result["trials"]), result["compiled"]) == (12, 4 + evictor)


def test_options_are_tunable_and_no_shell_reads_them(anywhere):
    options = 'options = ["-DFACTOR={MODE + 1}", "-DNOTE=$(touch${{IFS}}made);x"]'
    anywhere.create("out[i] = FACTOR * x[i];", parameters="MODE = [1, 2]", kernel=options)
    assert anywhere.tune().outcomes() == {1: "ok", 2: "wrong_result"}
    assert not (anywhere.folder / "made").exists()


def test_macros_do_not_disturb_the_headers_above_them(project):
    project.create(
        "out[i] = (2 + 0 * (MODE + size + value)) * x[i];",
        before="#include <vector>",
        parameters='MODE = "range(8)"\nsize = [1]\nvalue = [2]',
    )
    project.edit("kernel.cpp", "#include <vector>", "")
    project.edit("kernel.cpp", "#define KERNEL", "#include <vector>\n#define KERNEL")
    assert set(project.tune().outcomes().values()) == {"ok"}


def test_a_parameter_can_configure_a_system_header(project):
    project.create(f"assert(n < 0); {DOUBLE}", parameters="NDEBUG = [1]")
    project.edit("kernel.cpp", "#define KERNEL", "#include <cassert>\n#define KERNEL")
    assert project.tune().outcomes("NDEBUG") == {1: "ok"}


def test_arguments_take_the_types_of_the_signature(anywhere):
    signature = f"{SIGNATURE}, signed char a, unsigned long b, real c, double d, const index e"
    anywhere.create(
        "out[i] = a == -3 && b == 5000000001 && c == 2 && d == 0.1 && e == 60000 ? 2 * x[i] : 0;",
        before="typedef float real;\ntypedef unsigned short index;",
    )
    anywhere.edit(anywhere.kernel_file, SIGNATURE, signature)
    arguments = '"n", -3, "5 * 10**9 + 1", 2, 0.1, "120000 / 2"]'
    anywhere.edit("recipe.toml", f'"n"]\n{anywhere.device.launch}\n\n', arguments + "\n")
    anywhere.edit("recipe.toml", arguments, f"{arguments}\n{anywhere.device.launch}")
    assert anywhere.tune().outcomes() == {0: "ok"}


def test_scalars_are_varied_within_their_range(anywhere):
    scaled = "out[i] = alpha * x[i];"
    anywhere.create_modes(
        scaled,
        DOUBLE,
        f"if (alpha >= 1 && alpha <= 3) {scaled}",
        reference=scaled,
        signature=f"{SIGNATURE}, float alpha",
        arguments='["out", "x", "n", "alpha"]',
        top="scalars.alpha = { default = 2.0, range = [1, 3] }",
    )
    assert anywhere.tune().outcomes() == {0: "ok", 1: "wrong_result", 2: "ok"}


def test_choices_set_types_macros_and_optional_buffers(anywhere):
    body = "out[i] = x[i] + (bias ? bias[0] : 0);"
    alias = "#if element_i32\ntypedef int T;\n#else\ntypedef float T;\n#endif\n"
    anywhere.create(
        f"if ((bias != 0) == biased) {body}",
        reference=body,
        before=alias,
        signature="GLOBAL T* out, GLOBAL T* x, long n, GLOBAL T* bias",
        arguments='["out", "x", "n", "bias"]\nspecialize = ["element", "biased"]',
        top='choices = { element = ["f32", "i32"], biased = [false, true] }',
        buffers=BUFFERS.replace('"f32"', '"element"')
        + '\nbias = { type = "element", shape = [1], when = "biased" }',
    )
    anywhere.edit("reference.cpp", "KERNEL run", alias + "KERNEL run")
    assert anywhere.tune().json["dimensions"]["element"] == "f32"
    result = anywhere.tune("--dim", "element=i32", "--dim", "biased=true").json
    assert (result["reused"], result["dimensions"]["biased"]) == (0, True)


def test_strides_leave_gaps_that_are_not_the_kernels(anywhere):
    right = "out[i / 100 * 128 + i % 100] += x[i / 100 + i % 100 * 1001];"
    anywhere.create_modes(
        right,
        f"{right} if (i == 0) out[100] = 0;",
        right.replace("1001", "1000"),
        reference=right,
        size=100_000,
        buffers='x = { type = "f32", shape = ["n // 100", 100], strides = [1, 1001] }\n'
        'out = { type = "f32", shape = ["n // 100", 100], strides = [128, 1], access = "write", '
        "clear = 1.5 }",
    )
    result = anywhere.tune()
    assert result.outcomes() == {0: "ok", 1: "memory_error", 2: "wrong_result"}
    assert "between the rows" in result.by()[1]["message"]


def test_buffers_are_no_more_aligned_than_stated(with_cpp_features):
    with_cpp_features.create(
        f"if ((unsigned long)x % MODE == 0) {DOUBLE}",
        parameters="MODE = [8, 16]",
        buffers=BUFFERS.replace('["n"] }', '["n"], align = 8 }'),
    )
    assert with_cpp_features.tune().outcomes() == {8: "ok", 16: "wrong_result"}


STAGES = """
[[kernel.k.stage]]
name = "pack"
once = true
entry = "pack"
arguments = ["packed", "weights", "COPIES"]
when = "MODE != 1"
[[kernel.k.stage]]
entry = "copy"
arguments = ["between", "x", "n"]
when = "MODE != 2"
[[kernel.k.stage]]
entry = "scale"
arguments = ["out", "between", "packed", "COPIES", "n"]
"""


def test_stages_scratch_once_and_when(anywhere):
    anywhere.create(
        reference="out[i] = weights[0] * x[i];",
        signature=f"{SIGNATURE}, GLOBAL float* weights",
        arguments='["out", "x", "n", "weights"]',
        buffers=f"""{BUFFERS}
weights = {{ type = "f32", shape = [1], fixed = true }}
packed = {{ type = "f32", shape = ["COPIES"], access = "scratch" }}
between = {{ type = "f32", shape = ["n"], access = "scratch" }}""",
        parameters=f"MODE = [0, 1, 2, 3]\nCOPIES = [3, 50]\n{STAGES}",
    )
    anywhere.write_kernel("""
KERNEL pack(GLOBAL float* to, GLOBAL float* from, int count) {
  EACH(i, count + (MODE == 3)) to[i] = from[0];
}
KERNEL copy(GLOBAL float* to, GLOBAL float* from, int n) { EACH(i, n) to[i] = from[i]; }
KERNEL scale(GLOBAL float* out, GLOBAL float* x, GLOBAL float* by, int count, int n) {
  EACH(i, n) out[i] = by[i % count] * x[i];
}""")
    result = anywhere.tune("--strategy", "exhaustive")
    outcomes = {(t["parameters"]["MODE"], t["outcome"]) for t in result.json["trials"]}
    assert outcomes == {(0, "ok"), (1, "wrong_result"), (2, "wrong_result"), (3, "memory_error")}
    assert result.json["best"]["prepare_ms"] > 0


@pytest.mark.parametrize("steps", [3, 200])
@pytest.mark.parametrize("access", ["scratch", "write"])
def test_a_clock_repeats_the_stages_and_swaps(anywhere, steps, access):
    final = np.arange(5.0) + sum(step + 0.5 * step for step in range(steps))
    np.save(anywhere.folder / "final.npy", final)
    step = "next[i] = state[i] + step + time;"
    anywhere.create_modes(
        step,
        f"next[i] = state[i] + (step == {steps - 1} ? 0 : step) + time;",
        reference=step,
        size=5,
        signature="GLOBAL float* next, GLOBAL float* state, long n, int step, float time",
        arguments='["next", "state", "n", "step", "time"]',
        top=f'clock = {{ steps = {steps}, dt = 0.5, swap = [["state", "next"]] }}',
        buffers='state = { type = "f32", shape = ["n"], access = "readwrite", fill = "i", '
        f'expected = "final.npy" }}\nnext = {{ type = "f32", shape = ["n"], access = "{access}" }}',
    )
    assert anywhere.tune().outcomes() == {0: "ok", 1: "wrong_result"}


def test_a_reference_can_take_all_the_steps_at_once(project):
    buffers = BUFFERS.replace('"write"', '"readwrite"')
    top = "clock = { steps = 3 }"
    project.create("out[i] *= 2;", reference="out[i] *= 8;", buffers=buffers, top=top)
    project.edit("recipe.toml", "[reference]", "[reference]\nclock = false")
    assert project.tune().outcomes() == {0: "ok"}


def test_template_entries(with_cpp_features):
    project = with_cpp_features.create(parameters='MODE = [2, 3]\nT = ["float"]')
    qualifier = "__global__" if project.device.is_gpu else ""
    project.write_kernel(
        f"namespace mine {{ template <class Real, int Factor, int Offset> {qualifier} void run("
        "Real* out, const Real* x, int n) { EACH(i, n) out[i] = Factor * x[i] + Offset; } }"
    )
    entry = f'{project.kernel_file}"\nentry = "'
    project.edit("recipe.toml", entry + "run", entry + "mine::run<T, MODE, {n - n}>")
    assert project.tune().outcomes() == {2: "ok", 3: "wrong_result"}


@pytest.mark.parametrize("fixed", ["true", "false"])
def test_constant_symbols_and_large_shared_memory(cuda, fixed):
    cuda.create(
        reference="out[i] = w[i % 7] * x[i];",
        signature=f"{SIGNATURE}, float* w",
        arguments='["out", "x", "n", "w"]',
        buffers=f'{BUFFERS}\nw = {{ type = "f32", shape = [7], fixed = {fixed} }}',
        kernel='symbols = { "mine::table" = "w" }\nshared_memory = "1024 * MODE"',
        parameters="MODE = [1, 96, 1000]",
    )
    cuda.write_kernel("""#include <cuda_fp16.h>
namespace mine { __constant__ float table[16]; }
KERNEL run(float* out, float* x, long n, float*) {
  extern __shared__ float shared[];
  volatile float& own = shared[256 * MODE - 1 - threadIdx.x];
  EACH(i, n) { own = x[i]; out[i] = mine::table[i % 7] * own; }
}""")
    result = cuda.tune()
    assert result.outcomes() == {1: "ok", 96: "ok", 1000: "launch_error"}
    assert result.by()[96]["shared_bytes"] == 96 * 1024


def test_clusters(cuda):
    cuda.create(
        f"if (__clusterSizeInBlocks() == MODE) {DOUBLE}",
        kernel='cluster = ["MODE"]\nconstraints = ["MODE == 1 or device.compute_capability >= 90"]',
        parameters="MODE = [1, 2, 3]",
    )
    assert cuda.tune().outcomes() == {1: "ok", 2: "ok", 3: "launch_error"}


def test_local_memory(opencl):
    opencl.create(parameters="MODE = [256, 100000000]")
    opencl.write_kernel(f"""KERNEL run({SIGNATURE}, __local float* own) {{
  EACH(i, n) {{ own[get_local_id(0)] = x[i]; out[i] = 2 * own[get_local_id(0)]; }}
}}""")
    opencl.edit("recipe.toml", '"n"]\ngrid', '"n", { local = "MODE" }]\ngrid')
    assert opencl.tune().outcomes() == {256: "ok", 100000000: "launch_error"}


def test_a_reference_can_be_in_another_language(anywhere):
    reference = f"reference.{anywhere.device.extension}"
    device, anywhere.device, anywhere.kernel_file = anywhere.device, CPU, "kernel.cpp"
    anywhere.create_modes(DOUBLE, "out[i] = x[i];")
    function = f"KERNEL run({SIGNATURE}) {{ EACH(i, n) {DOUBLE} }}"
    anywhere.write(reference, PRELUDES[device.extension] + function)
    anywhere.edit("recipe.toml", '"reference.cpp"', f'"{reference}"\n{device.launch}')
    assert anywhere.tune().outcomes() == {0: "ok", 1: "wrong_result"}


def test_omp_num_threads_caps_threads(project):
    project.create(
        by_mode(f"if (omp_get_max_threads() == 1) {DOUBLE}"),
        before="#include <omp.h>",
        kernel="threads = 64",
    )
    project.environment["OMP_NUM_THREADS"] = "1"
    assert project.tune().outcomes() == {0: "ok"}


ARRAY = np.arange(1, 13).reshape(3, 4)


@pytest.mark.parametrize(
    "array",
    [
        ARRAY.astype(np.float32),
        ARRAY.astype(">f8"),
        ARRAY.astype(np.int16),
        ARRAY.astype(np.float16),
        np.asfortranarray(ARRAY.astype(np.float32)),
        ARRAY.ravel(),
        ARRAY[None],
    ],
    ids=["plain", "big-endian", "integers", "halves", "fortran", "flat", "batch of one"],
)
def test_arrays_as_numpy_saves_them(project, array):
    np.save(project.folder / "x.npy", array)
    (2 * ARRAY).astype(np.float32).tofile(project.folder / "out.bin")
    buffers = """x = { type = "f32", shape = [3, 4], file = "x.npy" }
out = { type = "f32", shape = [3, 4], access = "write", expected = "out.bin" }"""
    result = project.create(buffers=buffers, size=12, reference=None).tune()
    assert result.json["best"]["verified"]


@pytest.mark.parametrize("kind", ["i8", "u16", "i32", "u64", "f16", "bf16", "f32", "f64"])
def test_random_inputs_keep_to_their_range(project, kind):
    value = {
        "f16": "1 << (((unsigned short*)x)[i] >> 10) - 15",
        "bf16": "1 << (((unsigned short*)x)[i] >> 7) - 127",
    }.get(kind, "((T*)x)[i]")
    names = {"i8": "signed char", "u16": "short", "i32": "int", "u64": "long", "f64": "double"}
    project.create(
        f"auto v = {value}; out[i] = v >= 2 && v < 4;",
        reference="out[i] = 1;",
        before=f"using T = {names.get(kind, 'float')};",
        signature="float* out, void* x, long n",
        buffers=BUFFERS.replace(
            '"f32", shape = ["n"] }', f'"{kind}", shape = ["n"], range = [2, 4] }}'
        ),
    )
    assert project.tune().outcomes() == {0: "ok"}


def test_files_saved_on_windows(anywhere):
    anywhere.write("inc/two.h", '#pragma once\n#include "one.h"\n#define TWO \\\n (ONE + ONE)\n')
    anywhere.write("inc/one.h", "#define ONE 1\n")
    anywhere.create("out[i] = TWO * x[i];", before='#include "inc/two.h"')
    for name in ("recipe.toml", anywhere.kernel_file, "reference.cpp", "inc/two.h", "inc/one.h"):
        path = anywhere.folder / name
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert anywhere.tune().outcomes() == {0: "ok"}
