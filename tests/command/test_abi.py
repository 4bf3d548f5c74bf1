"""The header and the library, as a C compiler and the loader see them."""

import re
import shutil
import subprocess

import operators
import pytest
from application import LIBRARY
from project import ROOT
from test_runtime import SCALED

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT}/include"]


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(folder, source, *flags, library=None):
    program = folder / source.replace(".", "_")
    linking = [library, f"-Wl,-rpath,{library.parent}"] if library else []
    output_of(
        "cc", "-std=c99", *STRICT, *flags, ROOT / "tests/abi" / source, *linking, "-o", program
    )
    return program


def test_sizes_offsets_and_values_are_pinned(tmp_path):
    assert output_of(build(tmp_path, "layout.c", "-std=c11")) == ""


def test_the_header_is_also_cpp():
    for standard in ("c++11", "c++20"):
        assert (
            output_of(
                "c++",
                f"-std={standard}",
                *STRICT,
                "-fsyntax-only",
                "-xc++",
                ROOT / "tests/abi/open.c",
            )
            == ""
        )


@pytest.mark.parametrize(
    ("library", "header", "function", "beneath"),
    [
        (LIBRARY, "runtime.h", r" FUNCTION\((\w+)\)", set()),
        (operators.LIBRARY, "ops/*.h", r"\n\w+ burnish_(\w+)\(", {"libburnish_rt"}),
    ],
    ids=["rt", "ops"],
)
def test_it_exports_just_the_header_and_needs_just_the_runtimes(library, header, function, beneath):
    exported = set(output_of("nm", "--dynamic", "--defined-only", "-j", library).split())
    text = "".join(file.read_text() for file in (ROOT / "include/burnish").glob(header))
    declared = re.findall(function, text)
    assert exported == {f"burnish_{name}" for name in declared}
    needed = re.findall(r"\(NEEDED\).*\[(.*?)\.so", output_of("readelf", "--dynamic", library))
    runtimes = {"libc", "libm", "libstdc++", "libgcc_s"}
    assert {name for name in needed if not name.startswith("ld-")} - runtimes == beneath


@pytest.mark.parametrize(
    ("name", "output"), [("sharpen", "100 100 0 255 200 200"), ("dense_layer", "15 0, 24 4")]
)
def test_the_example_of_an_operator(tmp_path, name, output):
    source, program = ROOT / f"examples/operators/{name}.c", tmp_path / name
    linking = [operators.LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}"]
    output_of("cc", "-std=c99", *STRICT, source, *linking, "-o", program)
    assert output_of("env", "-i", program) == output + "\n"


def test_it_is_small(tmp_path):
    output_of("strip", "-o", tmp_path / "stripped", LIBRARY)
    assert (tmp_path / "stripped").stat().st_size < 500_000


def test_the_handshake_passes_linked_or_loaded(tmp_path):
    assert output_of(build(tmp_path, "open.c"), LIBRARY).startswith("6 cannot read none")
    assert output_of(build(tmp_path, "open.c", "-DLINKED", library=LIBRARY)).startswith("6 cannot")


@pytest.mark.parametrize(
    ("change", "what", "ours", "theirs"),
    [
        ("abi.abi_version = 2", "abi_version", 1, 2),
        ("abi.reserved = 7", "reserved", 0, 7),
        ("abi.struct_size = 12", "sizeof(burnish_abi)", 60, 12),
        ("abi.sizeof_request = 96", "sizeof(burnish_request)", 112, 96),
        ("abi.sizeof_match = 8", "sizeof(burnish_match)", 4, 8),
    ],
)
def test_a_mismatch_gives_both_sides(tmp_path, change, what, ours, theirs):
    other = build(tmp_path, "other_library.c", "-shared", "-fPIC", f"-DCHANGE={change}")
    message = (
        f"1 {what} is {ours} in this program's <burnish/runtime.h>, and {theirs} in libburnish_rt"
    )
    assert output_of(build(tmp_path, "open.c"), other) == message
    assert output_of(build(tmp_path, "open.c", "-DLINKED", library=other)) == message


def test_a_later_library_may_have_longer_structs_but_not_fewer_symbols(tmp_path):
    change = "-DCHANGE=abi.sizeof_request = 200, abi.struct_size = 64"
    other = build(tmp_path, "other_library.c", "-shared", "-fPIC", change)
    assert (
        output_of(build(tmp_path, "open.c", "-DLINKED", library=other))
        == "0 it was called for none"
    )
    loader = build(tmp_path, "open.c")
    assert output_of(loader, other).startswith("1 burnish_close is in this program's")
    assert output_of(loader, "libm.so.6").startswith("1 burnish_get_abi is in this program's")


def test_short_enums_are_caught(tmp_path):
    program = build(tmp_path, "open.c", "-DLINKED", "-fshort-enums", library=LIBRARY)
    assert output_of(program).startswith("1 sizeof(burnish_status) is 1 in this program's")


def test_a_launch_neither_allocates_nor_locks(project):
    options = SCALED | {"arguments": '["out", "x", "n", "alpha", "max(0, 2 * shift)"]'}
    counter = build(project.folder, "count_calls.c", "-D_GNU_SOURCE", library=LIBRARY)
    launching, preparing = map(int, output_of(counter, project.create(**options).ship()).split())
    assert (launching, preparing > 0) == (0, True)


def test_the_example_application_runs_with_nothing_beside_it(project):
    recipe = str(ROOT / "examples/convolution/convolution.toml")
    shape = ["--dim=width=100", "--dim=height=50", "--device=cpu"]
    bundle = project.folder / "my 100% 'é' @kernels@.bundle"
    assert project.run("tune", recipe, "--trials=2", *shape).status == 0
    assert project.run("bundle", recipe, "-o", bundle).status == 0
    folder = project.folder / "build"
    prefix = LIBRARY.parents[1]
    settings = [f"-DBUNDLE={bundle}", f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_C_FLAGS=-Werror"]
    output_of("cmake", "-GNinja", "-S", ROOT / "examples/application", "-B", folder, *settings)
    output_of("cmake", "--build", folder)
    bundle.unlink()
    shutil.rmtree(project.folder / "cache")
    assert output_of("env", "-i", folder / "blur", "333", "17").endswith(
        "The last pixel is 335.0\n"
    )
