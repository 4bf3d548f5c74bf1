"""A wrong kernel must not win."""

import numpy as np
import pytest
from project import BUFFERS, DOUBLE, Project

# Each runs right after a good candidate has left right answers in the output.
FAULTS = {
    "writes nothing": ("", "wrong_result", "left unwritten"),
    "writes half": (f"if (i < n / 2) {DOUBLE}", "wrong_result", "50002 of 100003"),
    "writes NaN": ("out[i] = i == 5 ? 0 / (x[i] - x[i]) : 2 * x[i];", "wrong_result", "nan"),
    "writes infinity": ("out[i] = i == 5 ? 1 / (x[i] - x[i]) : 2 * x[i];", "wrong_result", "inf"),
    "is off where negative": ("out[i] = x[i] < 0 ? 9 * x[i] : 2 * x[i];", "wrong_result", "got -"),
    "is wrong at the end": (
        "out[i] = i == n - 1 ? 7 : 2 * x[i];",
        "wrong_result",
        "1 of 100003 elements, first out[100002]: got 7, expected ",
    ),
    "accumulates": ("out[i] += 2 * x[i];", "wrong_result", ""),
    "hides NaN in a max": ("out[i] = out[i] > 2 * x[i] ? out[i] : 2 * x[i];", "wrong_result", ""),
    "hides NaN in a min": ("out[i] = out[i] < 2 * x[i] ? out[i] : 2 * x[i];", "wrong_result", ""),
    "reads past an input": ("out[i] = 2 * x[i] + 0 * x[i + 1];", "wrong_result", "out[100002]"),
    "writes before": (f"{DOUBLE} if (i == 0) out[-1] = 0;", "memory_error", "before the start"),
    "writes past": (f"{DOUBLE} if (i == 0) out[n] = 0;", "memory_error", "offset 100003"),
    "adds past": (f"{DOUBLE} if (i == 0) out[n] += 1;", "memory_error", "past the end of 'out'"),
    "copies past": (f"{DOUBLE} if (i == 0) out[n] = x[n];", "memory_error", "past the end"),
    "writes past an input": (f"{DOUBLE} if (i == 0) x[n] = 0;", "memory_error", "of 'x'"),
    "changes an input": (f"{DOUBLE} if (i == 9) x[i] = 3;", "memory_error", "read-only 'x'"),
}


@pytest.fixture(scope="module")
def faulty_run(device, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("faults"), device)
    project.create_modes(DOUBLE, *(body for body, _, _ in FAULTS.values()))
    # Good candidates in between, which differ only in a parameter that the source never sees.
    order = [f"{mode} if SLOT == {2 * mode - 1} else" for mode in range(1, len(FAULTS) + 1)]
    project.edit("recipe.toml", f'MODE = "range({len(FAULTS) + 1})"', "")
    defines = f'[kernel.k.defines]\nMODE = "{" ".join(order)} 0"\n'
    slots = f'[kernel.k.parameters]\nSLOT = "range({2 * len(FAULTS) + 1})"'
    project.edit("recipe.toml", "[kernel.k.parameters]", defines + slots)
    project.tune("--strategy", "exhaustive", "--store", "warm.db")  # So that all run in order.
    return project.tune("--strategy", "exhaustive")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_kernel_fails_that(faulty_run, fault):
    _, outcome, words = FAULTS[fault]
    trial = faulty_run.by("SLOT")[2 * list(FAULTS).index(fault) + 1]
    assert (trial["outcome"], trial["time_ms"]) == (outcome, None)
    assert words in trial["message"]


def test_good_candidates_between_bad_ones_pass_and_one_wins(faulty_run):
    outcomes = faulty_run.outcomes("SLOT")
    assert list(outcomes) == sorted(outcomes)
    assert {outcome for slot, outcome in outcomes.items() if slot % 2 == 0} == {"ok"}
    assert faulty_run.json["best"]["parameters"]["SLOT"] % 2 == 0


def test_a_kernel_that_remembers_fails(with_cpp_features):
    with_cpp_features.create_modes(
        DOUBLE,
        f"if (calls[i]++ == 0) {DOUBLE}",
        "if (calls[i]++ == 0) kept[i] = 2 * x[i]; out[i] = kept[i];",
        "if (calls[i]++ < 3) kept[i] = 2 * x[i]; out[i] = kept[i];",
        before="STATE int calls[100003];\nSTATE float kept[100003];",
    )
    # Alone, the last is the best so far, and so runs often enough to start replaying.
    assert "fresh inputs" in with_cpp_features.tune("--set", "MODE=3", status=1).by()[3]["message"]
    result = with_cpp_features.tune()
    assert result.outcomes() == {0: "ok", 1: "wrong_result", 2: "wrong_result", 3: "wrong_result"}


def test_with_inputs_from_files_the_best_is_checked_in_a_fresh_process(project):
    np.save(project.folder / "x.npy", np.arange(1, 9, dtype=np.float32))
    # The second is faster, and right only in a process where the first has run.
    project.create_modes(
        f'setenv("LEFT_BEHIND", "1", 1); usleep(200); {DOUBLE}',
        f'if (getenv("LEFT_BEHIND")) {DOUBLE}',
        before="#include <stdlib.h>\n#include <unistd.h>",
        buffers=BUFFERS.replace('["n"] }', '["n"], file = "x.npy" }'),
        size=8,
    )
    result = project.tune("--strategy", "exhaustive", "--jobs", "1")
    assert result.outcomes() == {0: "ok", 1: "wrong_result"}


def test_a_winner_that_fails_in_the_final_is_struck_from_the_store(project):
    flag = project.folder / "broken"
    project.create_modes(
        f"usleep(100); {DOUBLE}",
        f'if (access("{flag}", F_OK) != 0) {DOUBLE}',
        before="#include <unistd.h>",
        size=4,
    )
    assert project.tune("--set", "MODE=1").json["best"]["parameters"] == {"MODE": 1}
    flag.touch()
    assert project.tune().json["best"]["parameters"] == {"MODE": 0}
    assert project.query("SELECT outcome FROM trials ORDER BY id") == [("wrong_result",), ("ok",)]


def test_an_update_in_place_passes(anywhere):
    update = "out[i] = 3 * out[i] + x[i];"
    buffers = BUFFERS.replace('"write"', '"readwrite"')
    anywhere.create_modes(update, update, "", reference=update, buffers=buffers)
    assert anywhere.tune().outcomes() == {0: "ok", 1: "ok", 2: "wrong_result"}


@pytest.mark.parametrize("fill", ["", ", range = [0, 1]"])
def test_a_sum_in_another_order_passes(anywhere, fill):
    def summing(kind, loop):
        return f"if (i == 0) {{ {kind} sum = 0; for ({loop}) sum += x[j]; out[0] = sum; }}"

    anywhere.create_modes(
        summing("float", "long j = 0; j < n; ++j"),
        summing("float", "long j = n - 1; j >= 0; --j"),
        summing("float", "long j = 0; j < n - 1000; ++j"),
        reference=summing("double", "long j = 0; j < n; ++j"),
        buffers=f'x = {{ type = "f32", shape = ["n"]{fill} }}\n'
        'out = { type = "f32", shape = [1], access = "write" }',
    )
    assert anywhere.tune().outcomes() == {0: "ok", 1: "ok", 2: "wrong_result"}


@pytest.mark.parametrize(
    "where", ["1", "i < n / 10", "i % 3 == 1"], ids=["everywhere", "in part", "in a channel"]
)
def test_zeros_do_not_pass_for_tiny_values(anywhere, where):
    tiny = f"out[i] = {where} ? 1e-9f * x[i] : x[i];"
    anywhere.create_modes(tiny, f"out[i] = {where} ? 0 : x[i];", reference=tiny)
    assert anywhere.tune().outcomes() == {0: "ok", 1: "wrong_result"}


def test_integers_must_be_equal_and_written(anywhere):
    anywhere.create_modes(
        "out[i] = x[i];",
        "out[i] = x[i] + (i == 77);",
        "if (x[i] != 0x5a) out[i] = x[i];",  # Skips just those that equal the first poison.
        reference="out[i] = x[i];",
        signature="GLOBAL unsigned char* out, GLOBAL unsigned char* x, long n",
        buffers=BUFFERS.replace("f32", "u8"),
        size=300_007,
    )
    assert anywhere.tune().outcomes() == {0: "ok", 1: "wrong_result", 2: "wrong_result"}


def test_a_stated_tolerance_decides(anywhere):
    anywhere.create_modes(
        "out[i] = 2 * x[i] + 0.009f;",
        "out[i] = 2 * x[i] + 0.011f;",
        top="tolerance = { absolute = 0.01 }",
    )
    assert anywhere.tune().outcomes() == {0: "ok", 1: "wrong_result"}


@pytest.mark.parametrize("tolerance", ["absolute = 2", "relative = 1"])
def test_a_tolerance_that_would_pass_zeros_is_refused(project, tolerance):
    message = project.create(top=f"tolerance = {{ {tolerance} }}").refusal()
    assert message.startswith("recipe.toml:1: this tolerance would pass an all-zero 'out'")
    assert project.query("SELECT * FROM trials") == []


def test_candidates_that_agree_cast_doubt_on_the_reference(anywhere):
    anywhere.create_modes(DOUBLE, "out[i] = x[i] + x[i];", "", reference="out[i] = 3 * x[i];")
    assert "suspect the reference" in anywhere.summary()


def test_candidates_that_differ_cast_no_doubt(project):
    project.create("out[i] = MODE * x[i];", parameters="MODE = [3, 4, 5]")
    summary = project.summary()
    assert "every candidate failed" in summary
    assert "suspect" not in summary


def test_without_a_reference_the_nearest_valid_default_stands_in(anywhere):
    anywhere.create_modes("", DOUBLE, DOUBLE, "", reference=None, kernel='constraints = ["MODE"]')
    result = anywhere.tune()
    assert result.outcomes() == {1: "ok", 2: "ok", 3: "wrong_result"}
    assert not any(trial["verified"] for trial in result.json["trials"])
    assert "unverified" in anywhere.summary()
    assert anywhere.tune("--set", "MODE=3", status=1).json["reused"] == 1


@pytest.mark.parametrize("kind", ["float", "int"])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        (f"if (i > 0) {DOUBLE}", "leaves poison in 1 element of 'out'"),
        ("out[i] += x[i];", "leaves poison"),
        (f"{DOUBLE} out[n] = 0;", "wrote past the end"),
        ("__builtin_trap();", "died of signal"),
        ("no such thing", "does not compile"),
    ],
)
def test_a_broken_stand_in_is_an_error(project, kind, body, words):
    project.create(
        body,
        reference=None,
        signature=f"{kind}* out, {kind}* x, long n",
        buffers=BUFFERS.replace("f32", kind[0] + "32"),
    )
    assert words in project.refusal()


@pytest.mark.parametrize("rate", ["1e-2f", "1e-5f"])
def test_a_small_update_in_place_must_be_made(anywhere, rate):
    update = f"out[i] -= {rate} * x[i];"
    buffers = BUFFERS.replace('"write"', '"readwrite"')
    rounded_once = f"out[i] = out[i] - (double){rate} * x[i];"
    wrong_sign = update.replace("-=", "+=")
    anywhere.create_modes(update, "", wrong_sign, reference=rounded_once, buffers=buffers)
    assert anywhere.tune().outcomes() == {0: "ok", 1: "wrong_result", 2: "wrong_result"}


def test_a_tolerance_that_would_pass_no_change_is_refused(project):
    project.create(
        reference="out[i] -= 1e-4f * x[i];",
        buffers=BUFFERS.replace('"write"', '"readwrite"'),
        top="tolerance = { absolute = 1e-3 }",
    )
    assert "would pass a kernel that leaves 'out' unchanged" in project.refusal()


def test_finding_the_answer_already_there_saves_no_time(project):
    project.create_modes(
        f"usleep(2000); {DOUBLE}",
        f"if (out[i] != 2 * x[i]) {{ usleep(20000); {DOUBLE} }}",
        before="#include <unistd.h>",
        size=1,
    )
    assert project.tune("--set", "MODE=1").json["best"]["time_ms"] >= 20


def test_zeros_do_not_pass_in_a_column_major_output(project):
    tiny = "out[i] = i < n / 4 ? 1e-9f * x[i] : x[i];"
    buffers = BUFFERS.replace('["n"], access', "[400, 250], strides = [1, 400], access")
    wrong = "out[i] = i < n / 4 ? 0 : x[i];"
    project.create_modes(tiny, wrong, reference=tiny, buffers=buffers, size=100_000)
    assert project.tune().outcomes() == {0: "ok", 1: "wrong_result"}


@pytest.mark.parametrize("seed", range(4, 7))
def test_a_running_sum_in_another_order_passes(project, seed):
    def scan(kind):
        return f"if (i == 0) {{ {kind} s = 0; for (long j = 0; j < n; ++j) out[j] = s += x[j]; }}"

    top = f"seed = {seed}"
    project.create(scan("double"), reference=scan("float"), size=4_000_000, top=top)
    assert project.tune().outcomes() == {0: "ok"}


def test_cancellation_among_large_values_passes(project):
    def rows(kind):
        return f"{kind} s = i < 25600 ? 1e5 : 1; out[i] = s * x[i] * 3 - s * x[n - 1 - i] * 3;"

    project.create(rows("float"), reference=rows("double"))
    assert project.tune().outcomes() == {0: "ok"}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("out[i] = 1 / 2 * x[i];", "all of 'out' is expected to be zero"),
        (
            "out[i] = x[i] > -0.5f ? x[i] : 1e-6f * x[i];",
            "of 'out' is within the tolerance of zero",
        ),
    ],
)
def test_a_check_that_proves_little_says_so_every_time(project, body, words):
    project.create(body, reference=body)
    assert words in project.summary()
    assert words in project.summary()


def test_a_reference_of_nothing_but_nan_is_an_error(project):
    assert (
        "expected to be NaN" in project.create(reference='out[i] = __builtin_nanf("");').refusal()
    )
