"""T1 files, as KTT and Kernel Tuner users have them."""

import json

import numpy as np
import pytest

N = 1000
PRELUDES = {
    "cl": "#define KERNEL __kernel\n#define GLOBAL __global\n#define ID(x, n) get_global_id(n)\n",
    "cu": "#define KERNEL __global__\n#define GLOBAL\n"
    "#define ID(x, n) (blockIdx.x * blockDim.x + threadIdx.x)\n",
}
ADD = """KERNEL void add(GLOBAL float* a, GLOBAL float* b, GLOBAL float* sum, float offset) {
  int i = ID(x, 0);
  if (i < 1000) sum[i] += a[i] + b[i] + offset + (BLOCK == 128 && i == 999);
}"""


def vector(name, access, fill, **more):
    return {
        "Name": name,
        "Type": "float",
        "MemoryType": "Vector",
        "Size": N,
        "AccessType": access,
        "FillType": fill,
    } | more


def ktt_problem():
    reference = {
        "Name": "r",
        "TargetName": "sum",
        "FillType": "Generator",
        "DataSource": "3 * i + 5",
    }
    return {
        "ConfigurationSpace": {
            "TuningParameters": [{"Name": "BLOCK", "Type": "uint", "Values": "[32, 64, 128]"}]
        },
        "KernelSpecification": {
            "Language": "OpenCL",
            "KernelName": "add",
            "KernelFile": "kernel.txt",
            "GlobalSizeType": "CUDA",
            "GlobalSize": {"X": "1024 // BLOCK"},
            "LocalSize": {"X": "BLOCK"},
            "CompilerOptions": ["", "-DUNUSED={1} -DALSO"],
            "Arguments": [
                vector("a", "ReadOnly", "Generator", DataSource="i"),
                vector("BLOCK", "ReadOnly", "BinaryRaw", DataSource="b.bin"),
                vector("sum", "WriteOnly", "Constant", FillValue=2),
                {"Type": "float", "MemoryType": "Scalar", "FillValue": 3.0},
            ],
            "ReferenceArguments": [reference | {"ValidationThreshold": 0.1}],
        },
    }


def run(project, problem, *flags, source=ADD, command="tune"):
    if project.device.extension == "cu":
        problem["KernelSpecification"]["Language"] = "CUDA"
    project.write("t/kernel.txt", PRELUDES.get(project.device.extension, PRELUDES["cl"]) + source)
    (2 * np.arange(N, dtype=np.float32)).tofile(project.folder / "t/b.bin")
    project.write("t/problem.json", "\ufeff" + json.dumps(problem))
    device = [] if project.device.id == "cpu" else ["--device", project.device.id]
    return project.run(command, "t/problem.json", "--json", *device, *flags)


def test_ktt_fills_and_references(t1):
    result = run(t1, ktt_problem())
    assert result.outcomes("BLOCK") == {32: "ok", 64: "ok", 128: "wrong_result"}, result.err
    assert result.json["verified"]


def test_only_results_need_references(opencl):
    problem = ktt_problem()
    arguments = problem["KernelSpecification"]["Arguments"]
    del arguments[0]["AccessType"]
    arguments.append(vector("notes", "ReadWrite", "Constant", FillValue=0, Output=0))
    source = ADD.replace("offset) {", "offset, GLOBAL float* notes) { notes[0] = BLOCK;")
    result = run(opencl, problem, source=source)
    assert (result.outcomes("BLOCK")[64], result.json["verified"]) == ("ok", True)


def test_ktt_budget_searcher_and_output(project):
    problem = ktt_problem() | {
        "Search": {"Name": "Deterministic"},
        "Budget": [
            {"Type": "TuningDuration", "BudgetValue": 250},
            {"Type": "ConfigurationCount", "BudgetValue": 2},
        ],
        "General": {
            "OutputFile": "Out",
            "OutputFormat": "JSON",
            "TimeUnit": "Microseconds",
            "LoggingLevel": "Off",
        },
    }
    result = run(project, problem)
    assert (set(result.by("BLOCK")), result.err) == ({32, 64}, "")
    written = json.loads((project.folder / "Out.json").read_text())["results"]
    assert 1000 * result.json["best"]["time_ms"] in [
        pytest.approx(each["measurements"][0]["value"]) for each in written
    ]
    assert len(run(project, problem, "--trials=3").json["trials"]) == 3
    project.write("Out.json", "another tuner's")
    assert "Burnish did not write it" in run(project, problem).err
    assert (project.folder / "Out.json").read_text() == "another tuner's"


STENCIL = """KERNEL void stencil(GLOBAL float* out, GLOBAL float* in) {
  int x = ID(x, 0) * tile, y = ID(y, 1);
  if (!kernel_tuner || block_size_y != 2 || grid_size_y != 4 || y >= 7) return;
#pragma unroll loop_unroll_factor_t  // Zero is no pragma.
  for (int t = x; t < x + tile; ++t)
    if (t < 50) out[y * 50 + t] = in[y * 50 + t] - in[y * 50 + t + 3];
}"""


def test_kernel_tuners_dialect(t1):
    parameters = [
        {
            "Name": "block_size_x",
            "Type": "int",
            "Values": "[2**i for i in range(3, 5)]",
            "Default": [16],
        },
        {"Name": "tile", "Type": "int", "Values": "[1] + list(range(3, 4))", "Default": 9},
        {"Name": "loop_unroll_factor_t", "Type": "int", "Values": "[0, 3]"},
    ]
    condition = {"Parameters": ["tile"], "Expression": "block_size_x * tile < ProblemSize[0] / 2"}
    problem = ktt_problem()
    problem["ConfigurationSpace"] = {"TuningParameters": parameters, "Conditions": [condition]}
    problem["KernelSpecification"] |= {
        "KernelName": "stencil",
        "ProblemSize": [50, 7],
        "GridDivX": ["block_size_x", "tile"],
        "GlobalSize": {"X": "nonsense // 0"},
        "LocalSize": {"X": "block_size_x", "Y": "2"},
        "Stream": None,
        "ReferenceArguments": [],
        "Arguments": [
            vector(
                "out",
                "WriteOnly",
                "Constant",
                FillValue=0.0,
                Size="ProblemSize[0] * ProblemSize[1]",
            ),
            vector(
                "in",
                "ReadOnly",
                "Random",
                FillValue=1.0,
                Size="ProblemSize[0] * ProblemSize[1] + max(tile)",
            ),
        ],
    }
    result = run(t1, problem, source=STENCIL)
    assert result.status == 0, result.err
    assert [trial["outcome"] for trial in result.json["trials"]] == ["ok"] * 6
    assert result.json["default"]["parameters"] == {
        "block_size_x": 16,
        "tile": 1,
        "loop_unroll_factor_t": 0,
    }
    assert not any("expected" in warning for warning in result.json["warnings"])


def test_random_fills_and_local_memory(opencl):
    problem = ktt_problem()
    problem["ConfigurationSpace"]["TuningParameters"][0]["Values"] = "[32]"
    specification = problem["KernelSpecification"]
    specification["Arguments"] = [
        vector("a", "ReadOnly", "Random", FillValue=20, Type="float4", Size=250, RandomSeed=4),
        {"Type": "int32", "MemoryType": "Local", "Size": "BLOCK"},
        {
            "Name": "sum",
            "Type": "int32",
            "MemoryType": "Vector",
            "Size": 1,
            "AccessType": "WriteOnly",
        },
    ]
    specification["ReferenceArguments"] = [
        {"Name": "r", "TargetName": "sum", "FillType": "Constant", "FillValue": 1}
    ]
    source = """__kernel void add(__global float* a, __local int* room, __global int* sum) {
      if (get_global_id(0) > 0) return;
      float low = 99, high = 0;
      for (int i = 0; i < 1000; ++i) low = min(low, a[i]), high = max(high, a[i]);
      room[BLOCK - 1] = low >= 0 && low < 1 && high > 19 && high < 20;
      *sum = room[BLOCK - 1];
    }"""
    assert run(opencl, problem, source=source).outcomes("BLOCK") == {32: "ok"}


def test_constant_symbols(cuda):
    problem = ktt_problem()
    arguments = problem["KernelSpecification"]["Arguments"]
    arguments[0] |= {"Name": "table", "MemType": "Constant"}
    arguments.append({"Name": "scale", "Type": "float", "MemoryType": "Symbol", "FillValue": 1})
    source = "__constant__ float table[1024], scale;\n" + ADD.replace("a[i]", "table[i] * scale")
    assert run(cuda, problem, source=source).outcomes("BLOCK")[64] == "ok"


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("Search", {"Name": "ProfileBased"}, "the searcher 'ProfileBased' is not supported"),
        (
            "Search",
            {"Name": "mls", "Attributes": [{"Name": "restart", "Value": 1}]},
            "attribute 'restart'",
        ),
        (
            "Budget",
            [{"Type": "Energy", "BudgetValue": 1}],
            "Budget[0].Type: unknown value 'Energy'",
        ),
        ("Budget", [{"Type": "ConfigurationFraction", "BudgetValue": 50}], "at most 1"),
        ("General", {"OutputFormat": "XML"}, "XML output is not supported"),
        ("KernelSpecification.Language", "Vulkan", "the language 'Vulkan'"),
        (
            "KernelSpecification.ProblemSize",
            64,
            "ProblemSize gives 2 blocks along X and GlobalSize",
        ),
        ("KernelSpecification.Profiling", True, "Profiling: collecting hardware counters"),
        ("KernelSpecification.SimulationInput", "cache.json", "SimulationInput: simulation"),
        ("KernelSpecification.Device", {"Name": "Z9000"}, "is named 'Z9000'"),
        ("KernelSpecification.Device", {"PlatformId": 1}, "by platform"),
        ("KernelSpecification.KernelFile", "gone.cl", "KernelFile: no such file"),
        ("KernelSpecification.LocalSize.X", "BLOK", 'LocalSize.X: in "BLOK": unknown name'),
        ("KernelSpecification.Arguments.0.FillType", "Script", "a fill of type Script"),
        ("KernelSpecification.Arguments.0.MemType", "Texture", "texture memory"),
        ("KernelSpecification.Arguments.0.Size", [1], "Arguments[0].Size: expected a number"),
        ("KernelSpecification.Arguments.3.Type", "float4", "a scalar of type float4"),
        ("KernelSpecification.ReferenceArguments.0.TargetName", "summ", "did you mean 'sum'"),
        (
            "KernelSpecification.ReferenceArguments.0.ValidationMethod",
            "AbsoluteDifference",
            "AbsoluteDifference",
        ),
    ],
    ids=range(19),
)
def test_what_cannot_be_honoured_is_named_and_the_space_still_counts(project, path, value, words):
    problem = place = ktt_problem()
    *parents, key = path.split(".")
    for parent in parents:
        place = place[int(parent) if parent.isdigit() else parent]
    place[key] = value
    result = run(project, problem)
    assert (result.status, words in result.err) == (2, True), result.err
    assert run(project, problem, command="space").json["valid"] == 3


def damaged(value):
    """Copies of a JSON value, each with one part taken out or of the wrong type."""
    yield from (None, "?", [[]])
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for part in damaged(value[key]):
                copy = value.copy()
                copy[key] = part
                yield copy


def test_damage_anywhere_gives_an_error_and_no_crash(project):
    problem = ktt_problem() | {
        "Search": {"Name": "Random"},
        "Budget": [{"Type": "TuningDuration", "BudgetValue": 1}],
    }
    problem["KernelSpecification"] |= {
        "Device": {"DeviceId": 0},
        "SharedMemory": 0,
        "ProblemSize": [8],
        "GridDivX": ["BLOCK"],
    }
    problem["KernelSpecification"]["Arguments"][1] |= {"FillType": "Random", "FillValue": 1}
    project.environment["MALLOC_PERTURB_"] = "165"
    for copy in damaged(problem):
        project.write("problem.json", json.dumps(copy))  # With no kernel beside it.
        result = project.run("tune", "problem.json")
        assert (result.status, result.err.startswith("error: problem.json: ")) == (2, True), copy


def test_a_flag_overrides_a_searcher_that_we_lack(project):
    assert (
        run(
            project, ktt_problem() | {"Search": {"Name": "pso"}}, "--strategy=model", "--trials=1"
        ).status
        == 0
    )


def test_values_are_expressions_and_never_code(project):
    problem = ktt_problem()
    problem["ConfigurationSpace"]["TuningParameters"][0]["Values"] = "[open('x', 'w')]"
    assert "unknown function 'open'" in run(project, problem, command="space").err
