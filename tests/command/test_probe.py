"""The verdict: passes, controls, shapes and adapters."""

import shlex

import pytest
from conftest import find_device
from project import BUFFERS, DOUBLE, PRELUDES, ROOT, SIGNATURE, Project, mutation

ORDER = ["adapter", "compile", "stage:k", "guards", "reference", "repeat", "strict"]
ORDER += ["seeds", "shapes"]
LOOSE = "tolerance = { absolute = 0.5 }\n"


def test_a_right_kernel_passes_and_every_control_is_rejected(anywhere):
    anywhere.create(top=mutation("triples", "2 * x[i]", "3 * x[i]"))
    evidence = anywhere.probe()
    assert evidence["verdict"] == "pass"
    assert list(evidence.codes()) == ORDER
    assert all(each["verdict"] == "pass" and each["completed"] for each in evidence["passes"])
    controls = {"unchanged": "accepted", "triples": "rejected", "skip:k": "rejected"}
    if anywhere.device.id != "cpu":
        controls["shrink:k"] = "no_effect"  # EACH strides over the grid.
    assert evidence.codes("controls") == controls | {"nudge:out": "rejected"}
    assert evidence["bit_identical"] is True
    assert evidence["failure"] is None
    assert not (anywhere.folder / "burnish.db").exists()
    assert anywhere.probe() == evidence


def test_a_wrong_kernel_fails_with_its_numbers_and_a_small_case(anywhere):
    anywhere.create("out[i] = 2 * x[i] + (i == n - 1);")
    evidence = anywhere.probe(status=1)
    reference = evidence.item("reference")
    assert (reference["code"], reference["completed"]) == ("wrong_result", True)
    assert reference["observed"] - reference["expected"] == pytest.approx(1, abs=1e-6)
    assert reference["error"] == pytest.approx(1, abs=1e-6)
    assert [each["position"] for each in reference["outputs"][0]["samples"]] == ["[100002]"]
    assert evidence.item("unchanged")["verdict"] == "fail"
    assert evidence.item("skip:k")["code"] == "skipped"
    assert evidence["failure"]["dimensions"] == {"n": 1}


def test_a_bug_at_the_edge_of_a_tile_is_found_shrunk_and_reproduced(project):
    project.create(f"if (i < n / TILE * TILE || n < TILE) {DOUBLE}", parameters="TILE = [48]")
    project.edit("recipe.toml", "100003", "4800")
    evidence = project.probe("--shapes=64", status=1)
    assert [each["name"] for each in evidence["passes"] if each["verdict"] == "fail"] == ["shapes"]
    assert evidence["failure"]["dimensions"] == {"n": 49}
    again = project.run(*shlex.split(evidence["failure"]["reproduce"])[1:], "--json")
    assert again.status == 1
    assert again.json["failure"]["message"] == evidence["failure"]["message"]

    for old, new in [
        ("n = 4800", "n = { default = 4800, multiple = 48 }"),
        ("n = 4800", "n = { default = 40, range = [1, 48] }"),
        ('entry = "run"\narguments = ["out", "x", "n"]\n\n', None),
    ]:
        text = (project.folder / "recipe.toml").read_text()
        constrained = text.replace("[kernel.k]\n", '[kernel.k]\nconstraints = ["n % TILE == 0"]\n')
        project.write("recipe.toml", text.replace(old, new) if new else constrained)
        tried = [shape["n"] for shape in project.probe()["shapes"]["tried"]]
        assert len(tried) >= 4
        assert all(n % 48 == 0 or n < 48 for n in tried)
        project.write("recipe.toml", text)


def test_a_grid_that_rounds_down_fails_and_a_shrunken_one_is_noticed(opencl):
    opencl.create(size=4096)
    opencl.write_kernel(
        f"KERNEL run({SIGNATURE}) {{ long i = get_global_id(0); if (i < n) {DOUBLE} }}"
    )
    opencl.edit("recipe.toml", "[16]", '["max(n // 64, 1)"]')
    assert opencl.probe(status=1)["failure"]["dimensions"] == {"n": 65}
    opencl.edit("recipe.toml", "max(n // 64, 1)", "n / 64")
    assert opencl.probe(status=1)["failure"]["code"] == "launch_error"
    opencl.edit("recipe.toml", "n / 64", "ceil_div(n, 64)")
    assert opencl.probe().item("shrink:k")["code"] == "rejected"


def test_rounding_where_a_tiny_shape_cancels_is_no_error(project):
    project.create(
        "out[i] = x[i] * 3 - x[0] * 2.9f - x[0] * 0.1f;", reference="out[i] = 3. * (x[i] - x[0]);"
    )
    assert {"n": 1} in project.probe()["shapes"]["tried"]
    project.create("out[i] = n == 1 ? 1e-5f : 0;", reference="out[i] = 0;")
    project.edit("kernel.cpp", ": 0;", ": 1e-9f * x[i];")
    project.edit("reference.cpp", "= 0; }", "= n == 1 ? 0 : 1e-9f * x[i]; }")
    assert project.probe(status=1)["failure"]["dimensions"] == {"n": 1}


def test_a_stage_for_large_shapes_is_reached(project):
    stages = '[[kernel.k.stage]]\nwhen = "n <= 5000"\n[[kernel.k.stage]]\nwhen = "n > 5000"\n'
    project.create(kernel=f'{stages}source = "large.cpp"', size=100)
    project.write("large.cpp", (project.folder / "kernel.cpp").read_text().replace("2 *", "3 *"))
    evidence = project.probe(status=1)
    assert evidence["failure"]["dimensions"] == {"n": 5001}
    assert "large.cpp" in [source["path"] for source in evidence["sources"]]


def test_the_ends_of_a_scalars_range_are_tried(project):
    project.create(
        "out[i] = a == 0 ? 1 : a * x[i];",
        reference="out[i] = a * x[i];",
        signature=f"{SIGNATURE}, float a",
        arguments='["out", "x", "n", "a"]',
        top="[scalars]\na = { default = 1.0, range = [0, 2] }",
    )
    assert "--dim a=0 " in project.probe(status=1)["failure"]["reproduce"]


def test_dimensions_that_cannot_change_are_held(project):
    project.create(kernel='specialize = ["taps"]')
    project.edit("recipe.toml", "[buffers]", 'taps = 3\nunused = 4\nhalf = "n // 2"\n[buffers]')
    shapes = project.probe()["shapes"]
    assert set(shapes["held"]) == {"taps", "unused", "half"}
    assert all(each["taps"] == 3 and each["half"] == each["n"] // 2 for each in shapes["tried"])
    assert {1, 2} <= {each["n"] for each in shapes["tried"]}


@pytest.mark.parametrize(
    ("index", "code"), [("i + 1", "read_past_end"), ("i - 1", "read_before_start")]
)
def test_a_read_outside_a_buffer_fails_though_the_result_is_right(with_cpp_features, index, code):
    project = with_cpp_features
    project.create(f"((volatile float*)out)[i] = ((volatile float*)x)[{index}]; {DOUBLE}")
    evidence = project.probe("--shapes=0", status=1)
    assert evidence.item("guards")["code"] == code
    assert "'x'" in evidence.item("guards")["message"]
    assert evidence.item("reference")["verdict"] == "pass"


def test_an_index_outside_its_own_array_fails_though_the_result_is_right(anywhere):
    if anywhere.device.is_gpu and anywhere.device.extension == "cl":
        pytest.skip("only PoCL has a strict build of OpenCL")
    space = {"cpp": "static", "cl": "__local", "cu": "__shared__"}[anywhere.device.extension]
    anywhere.create(parameters="LAST = [3]")
    anywhere.write_kernel(f"""KERNEL run({SIGNATURE}) {{
  {space} volatile int table[4][2], other[8];
  EACH(i, n) {{ other[0] = table[n > 0 ? LAST : 0][1]; {DOUBLE} }}
}}""")
    assert anywhere.probe("--shapes=0").codes()["strict"] == "ok"
    codes = anywhere.probe("--shapes=0", "--set=LAST=4", status=1).codes()
    assert (codes["reference"], codes["strict"]) == ("ok", "index_out_of_bounds")


def test_a_missing_barrier_that_pocl_would_hide_is_a_race(tmp_path):
    project = Project(tmp_path, find_device("opencl")).create(size=1024)
    project.write_kernel(f"""KERNEL run({SIGNATURE}) {{
  volatile __local float first;
  const int i = get_global_id(0), lane = get_local_id(0);
  if (lane == 0) first = x[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = 2 * x[i] + (first - x[i - lane]);
}}""")
    assert project.probe("--shapes=0")["verdict"] == "pass"
    project.edit("kernel.cl", "barrier(CLK_LOCAL_MEM_FENCE);", "")
    assert project.probe("--shapes=0", status=1).codes()["strict"] == "race"


def test_a_kernel_may_rely_on_the_alignment_that_the_recipe_promises(project):
    project.create(f"if ((unsigned long)x % 256 != 0) __builtin_trap(); {DOUBLE}")
    assert project.probe()["verdict"] == "pass"
    project.edit("recipe.toml", 'shape = ["n"] }', 'shape = ["n"], align = 16 }')
    assert project.probe("--shapes=0", status=1).item("stage:k")["code"] == "crash"


@pytest.mark.parametrize(
    ("body", "name", "code", "completed"),
    [
        ("out[i] = oops;", "compile", "compile_error", False),
        ("__builtin_trap();", "stage:k", "crash", False),
        ("for (volatile int k = 0; k == 0;) {}", "stage:k", "timeout", False),
        (f"{DOUBLE} out[n] = 0;", "guards", "memory_error", True),
        (f"{DOUBLE} x[i] = 0;", "guards", "memory_error", True),
        ("out[i] += 2 * x[i];", "reference", "wrong_result", True),
        (f"if (i == 0) ++calls; if (calls < 5) {DOUBLE}", "repeat", "wrong_result", True),
    ],
)
def test_each_fault_fails_its_own_pass(project, body, name, code, completed):
    project.create(body, before="static int calls;")
    evidence = project.probe("--shapes=0", "--timeout=0.3s", status=1)
    first = next(each for each in evidence["passes"] if each["verdict"] != "pass")
    assert (first["name"], first["code"], first["completed"]) == (name, code, completed)
    assert list(evidence.codes()) == ORDER


def test_results_that_differ_within_the_tolerance_pass_and_say_so(project):
    project.create("out[i] = 2 * x[i] * (1 + 2e-7f * (++calls % 2));", before="static long calls;")
    evidence = project.probe()
    assert (evidence["bit_identical"], evidence.item("repeat")["code"]) == (
        False,
        "not_bit_identical",
    )


def test_a_control_that_proves_nothing_leaves_the_kernel_unverified(project):
    top = LOOSE + mutation("slight", "2 * x[i]", "2.01f * x[i]")
    top += mutation("absent", "nowhere", "") + mutation("twice", "float*", "double*")
    top += mutation("broken", "2 * x[i]", "2 * *") + mutation("idle", "2 * x[i]", "(2 * x[i])")
    top += mutation("other", "nowhere", "") + 'when = "MODE == 1"\n'
    evidence = project.create(top=top).probe(status=2)
    assert evidence["verdict"] == "unverified"
    assert evidence.codes("controls") == {
        "unchanged": "accepted",
        "slight": "survived",
        "absent": "no_match",
        "twice": "several_matches",
        "broken": "did_not_compile",
        "idle": "survived",
        "skip:k": "rejected",
        "nudge:out": "rejected",
    }


def test_a_mutation_reaches_a_header_however_it_was_saved(anywhere):
    anywhere.create("out[i] = SCALE(x[i]);", before='#include "lib/outer.h"')
    anywhere.write("lib/outer.h", '#include "inner.h"\n')
    header = "\ufeff// Scales.\r\n#define SCALE(v) (2 * (v))\r\n"
    (anywhere.folder / "lib/inner.h").write_bytes(header.encode())
    recipe = anywhere.folder / "recipe.toml"
    change = mutation("negates", "Scales.\\n#define SCALE(v) (", "\\n#define SCALE(v) (-")
    recipe.write_text(recipe.read_text() + change)
    assert anywhere.probe().item("negates")["code"] == "rejected"
    assert (anywhere.folder / "lib/inner.h").read_bytes() == header.encode()


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"reference": None}, "no_reference"),
        ({"reference": "out[i] = oops;"}, "reference_failed"),
        ({"top": "tolerance = { absolute = 10 }"}, "weak_check"),
        ({"buffers": BUFFERS.replace('["n"] }', '["n"], fill = 0 }')}, "weak_check"),
    ],
)
def test_without_a_sound_comparison_the_rest_still_runs(project, options, code):
    evidence = project.create(**options).probe(status=2)
    assert (evidence["verdict"], evidence.item("reference")["code"]) == ("unverified", code)
    project.edit("kernel.cpp", DOUBLE, f"{DOUBLE} out[-1] = 0;")
    assert project.probe("--shapes=0", status=1).item("guards")["code"] == "memory_error"


def test_the_first_stage_to_diverge_is_named(anywhere):
    stages = {"add": ("mid", "x", "+ SHIFT"), "scale": ("out", "mid", "* 2")}
    text, tables = "", ""
    for name, (to, source, operation) in stages.items():
        text += f"KERNEL {name}({SIGNATURE}) {{ EACH(i, n) out[i] = x[i] {operation}; }}\n"
        launch = f'entry = "{name}", arguments = ["{to}", "{source}", "n"]'
        tables += f'[[kernel.k.stage]]\nname = "{name}"\n' + launch.replace(", a", "\na") + "\n"
        tables += f'reference = {{ source = "stages.cpp", {launch} }}\n'
    scratch = '\nmid = { type = "f32", shape = ["n + SHIFT - 1"], access = "scratch" }'
    anywhere.create(
        reference="out[i] = 2 * (x[i] + 1);",
        parameters="SHIFT = [1]",
        buffers=BUFFERS + scratch,
        kernel=tables,
    )
    anywhere.write_kernel(text)
    anywhere.write("stages.cpp", PRELUDES["cpp"] + text)
    assert anywhere.probe().item("stage:add")["error"] == 0

    anywhere.edit(anywhere.kernel_file, "+ SHIFT", "- SHIFT")
    codes = anywhere.probe("--shapes=0", status=1).codes()
    assert [codes[name] for name in ("stage:add", "stage:scale", "reference")] == [
        "stage_diverged",
        "ok",
        "wrong_result",
    ]


def test_an_emulated_gpu_is_judged_by_the_policy(opencl):
    opencl.create()
    kind = "hardware" if opencl.device.is_gpu else "software"
    plain = opencl.run("probe", "recipe.toml", "--json", "--shapes=0", "--device", opencl.device.id)
    assert plain.json["adapter"]["class"] == kind
    assert plain.json["verdict"] == ("pass" if opencl.device.is_gpu else "unverified")
    preferred = opencl.probe("--adapter-policy=hardware_preferred", "--shapes=0")
    assert preferred.codes()["adapter"] == ("ok" if opencl.device.is_gpu else "software_fallback")


def test_the_cpu_is_hardware_and_a_missing_device_is_unavailable(project):
    project.create()
    assert project.probe("--adapter-policy=hardware_required")["adapter"]["class"] == "hardware"
    evidence = project.probe("--device=cuda:63", status=2)
    assert (evidence["verdict"], evidence.codes()) == ("unavailable", {"adapter": "no_adapter"})


def test_it_takes_the_winner_else_the_default_or_what_is_set(project):
    body = f"for (volatile int k = 0; k < SLOW; k = k + 1) {{}} {DOUBLE}"
    project.create(body, parameters="SLOW = [50, 0]\nOTHER = [1]")

    def pick(*flags):
        evidence = project.probe("--shapes=0", "--seeds=1", *flags)
        return evidence["origin"], *evidence["parameters"].values()

    assert pick() == ("default", 50, 1)
    project.tune()
    project.edit("kernel.cpp", "out[i] =", "out[i]  =")
    assert pick() == ("winner", 0, 1)
    assert pick("--set=OTHER=7") == ("set", 0, 7)
    assert pick("--dim=n=77") == ("default", 50, 1)
    project.edit("recipe.toml", "[kernel.k]", '[kernel.k]\nthreads = "OTHER"')
    rows = project.bench("--iterations=1", "--threads=1,2")["rows"]
    assert [(row["origin"], row["parameters"]["SLOW"]) for row in rows] == [
        ("winner", 0),
        ("near_winner", 0),
    ]


def test_mutants_are_caught_set_aside_or_listed_by_line(project):
    project.create(size=1000, reference="out[i] = i > 0 ? x[i - 1] : 0;")
    project.write(
        "kernel.cpp",
        """extern "C" void run(float* out, float* x, long n) {
  [[maybe_unused]] long unused = 5;
  for (long i = 0; i < n; ++i) out[i] = i > 0 ? x[i - 1] : 0;
  if (n == -7) out[-1] = out[n];
}
void never_called(float* out) { out[0] += 1; }
""",
    )
    report = project.probe("--mutate")["mutants"]
    fates = {each["id"].removeprefix("kernel.cpp:"): each for each in report["list"]}
    assert fates["2:34:one-more"]["fate"] == "same_code"
    assert fates["3:22:one-more"]["code"] == "memory_error"
    assert fates["3:53:dropped-term"]["after"].endswith("x[i ] : 0;")
    assert {each["line"] for each in fates.values() if each["fate"] == "survived"} == {4}
    assert max(each["line"] for each in fates.values()) == 4
    assert report["share_caught"] == report["caught"] / (report["caught"] + report["survived"])
    one = project.probe("--mutant=kernel.cpp:3:22:one-more")["mutants"]["list"]
    assert one == [fates["3:22:one-more"]]
    assert "no mutant" in project.probe("--mutant=kernel.cpp:9:9:swapped", status=2)["error"]


@pytest.mark.parametrize("example", ["convolution", "reduction"])
def test_the_examples_pass(anywhere, example):
    recipe = ROOT / "examples" / example / f"{example}.toml"
    flags = ["--device", anywhere.device.id, "--adapter-policy=any", "--seeds=1"]
    result = anywhere.run("probe", recipe, *flags)
    assert result.status == 0, result.out + result.err
    assert result.out.endswith("Verdict: pass\n")


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ('adapter_policy = "hardware"', "recipe.toml:1: unknown policy"),
        ("bounds = { sample = 1 }", "did you mean 'samples'"),
        ("bounds = { artifacts = -1 }", "must be 0 to"),
        (mutation("a", "", ""), "cannot be empty"),
        (mutation("a", "b", "c") + 'kernel = "j"', "unknown kernel 'j'"),
        (mutation("a", "b", "c") + 'when = "MOED"', "did you mean 'MODE'"),
    ],
)
def test_mistakes_in_its_settings_are_named(project, top, words):
    assert words in project.create(top=top).probe(status=2)["error"]


def test_a_dimension_keeps_to_its_range_and_multiple(project):
    project.create(size="{ default = 8, range = [4, 64], multiple = 4 }")
    assert "must be 4 to 64, not 68" in project.refusal("--dim=n=68")
    assert "a multiple of 4, not 6" in project.refusal("--dim=n=6")
