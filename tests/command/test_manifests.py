"""Bundles as text, and compiled again from it with no device."""

import itertools
import json
import platform
import shutil

import pytest
from project import DOUBLE, PRELUDES, Project, mutation

MARCH = """options = ["-march={ISA if ISA != 'baseline' else BASELINE}"]"""
BASELINE = """[shorthands]
BASELINE = "'x86-64' if device.architecture == 'x86_64' else 'armv8-a'"
"""
NEWER = "x86-64-v2" if platform.machine() == "x86_64" else "armv8.1-a"


def targets(made):
    return made["recipes"][0]["targets"]


def rebuild(project, *flags, manifests=("m.json",), status=0):
    sources = [f"--from={name}" for name in manifests]
    return project.bundle(*sources, "--store=absent.db", *flags, status=status, file="b.bundle")


def change(project, edit, name="m.json"):
    manifest = json.loads((project.folder / name).read_text())
    edit(manifest["targets"][0])
    project.write(name, json.dumps(manifest))


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("recorded"))
    project.create(before='#include "twice.h"', kernel='cost = { macs = "n" }')
    project.write("twice.h", "// Nothing yet.\n")
    project.tune("--dim=n=100,1000")
    project.bundle("--calibrate=2", "--manifest=m.json")
    return project.folder


@pytest.fixture
def copy(recorded, tmp_path):
    """A project with a manifest, somewhere else than where that was written."""
    project = Project(tmp_path)
    shutil.copytree(recorded, tmp_path, dirs_exist_ok=True)
    return project


def test_a_manifest_gives_the_same_entries_with_no_driver_or_store(anywhere):
    whole_tiles = f"if (i < n / 8 * 8) {{ {DOUBLE} }}"
    slow = "for (int j = 0; j < 300; ++j) ((volatile GLOBAL float*)out)[i] = 2 * x[i];"
    anywhere.create_modes(whole_tiles, slow).tune("--dim=n=4096")
    (first,) = targets(anywhere.bundle("--calibrate=0", "--manifest=m.json"))
    assert str(anywhere.folder) not in (anywhere.folder / "m.json").read_text()

    usual = dict(anywhere.environment)
    anywhere.environment |= {"OCL_ICD_VENDORS": "/absent", "CUDA_VISIBLE_DEVICES": ""}
    made = rebuild(anywhere)
    anywhere.environment = usual
    (second,) = targets(made)
    assert made["warnings"] == []
    for old, new in zip(first.pop("entries"), second.pop("entries"), strict=True):
        assert new.pop("times_ms") == pytest.approx(old.pop("times_ms"), rel=1e-3)
        assert new == old
    assert second == first
    assert anywhere.explain("--dim=n=4096", file="b.bundle")["pick"]["match"] == "exact"


def test_the_same_manifest_gives_the_same_bytes(copy):
    rebuild(copy)
    first = (copy.folder / "b.bundle").read_bytes()
    text = (copy.folder / "m.json").read_text()
    copy.write("more/m.json", "\ufeff" + text.replace("\n", "\r\n"))
    copy.write("twice.h", "// Nothing yet.\r\n")
    assert rebuild(copy, manifests=["more", "m.json"])["warnings"] == []
    assert (copy.folder / "b.bundle").read_bytes() == first

    assert copy.run("bundle", "recipe.toml", "--calibrate=2", "--manifest=n.json").status == 0
    assert json.loads((copy.folder / "n.json").read_text())["recipe"] == "recipe"


def test_changed_sources_are_a_warning_and_broken_ones_an_error(copy):
    copy.write("twice.h", "// Something.\n")
    assert "m.json: the recipe or its sources have changed" in rebuild(copy)["warnings"][0]
    copy.write("twice.h", "#error no\n")
    assert "k MODE=0 does not compile" in rebuild(copy, status=2)["error"]


def test_only_what_the_entries_depend_on_outdates_a_manifest(copy):
    other = """[kernel.other]
source = "other.cpp"
entry = "run"
arguments = ["out", "x", "n", "spare"]
"""
    shutil.copy(copy.folder / "kernel.cpp", copy.folder / "moved.cpp")
    copy.write("other.cpp", "#error no\n")
    for old, new in [
        ("[dimensions]", '# A remark.\n[shorthands]\nlength = "n"\n[dimensions]'),
        ("[buffers]", '[buffers]\nspare = { type = "f32", shape = [1], access = "scratch" }'),
        ("[kernel.k]", f"{other}{mutation('triple', '2 *', '3 *')}[kernel.k]"),
        ('macs = "n"', 'macs = "2 * length"'),
        ("MODE = [0]", "MODE = [0, 1]"),
        ("kernel.cpp", "moved.cpp"),
    ]:
        copy.edit("recipe.toml", old, new)
    assert rebuild(copy)["warnings"] == []

    for name, old, new in [
        ("recipe.toml", "[dimensions]", "[tolerance]\nabsolute = 1\n[dimensions]"),
        ("recipe.toml", 'shape = ["n"] }', 'shape = ["n"], range = [0, 9] }'),
        ("recipe.toml", "cost =", 'constraints = ["n > 1"]\ncost ='),
        ("recipe.toml", "cost =", 'options = ["-O1"]\ncost ='),
        ("recipe.toml", "cost =", "threads = 1\ncost ="),
        ("reference.cpp", "2 *", "3 *"),
    ]:
        copy.edit(name, old, new)
        assert "have changed" in rebuild(copy)["warnings"][0]
        copy.edit(name, new, old)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda entry: entry.update(kernel="q"), "unknown kernel 'q'"),
        (lambda entry: entry.update(parameters={"MOD": 0}), "did you mean 'MODE'"),
        (lambda entry: entry.update(parameters={}), "needs the key 'MODE'"),
        (lambda entry: entry.pop("limits"), "needs the key 'limits'"),
        (lambda entry: entry.update(limits=["m < 4"]), "unknown name 'm'"),
        (lambda entry: entry.update(alignment=3), "must be a power of two"),
        (lambda entry: entry.update(compiled_at=9), "must be a whole number from 0 to 3"),
        (lambda entry: entry["times_us"].pop(), "needs a time for each shape"),
        (lambda entry: entry.update(times_us=[-1] * 4), "must be 0, or"),
    ],
)
def test_a_damaged_entry_is_refused(copy, edit, message):
    change(copy, lambda target: edit(target["entries"][0]))
    error = rebuild(copy, status=2)["error"]
    assert error.startswith("m.json: targets[0].entries[0]")
    assert message in error
    assert not (copy.folder / "b.bundle").exists()


def test_no_missing_or_mistyped_member_is_overlooked(copy):
    text = (copy.folder / "m.json").read_text()
    first = json.loads(text)["targets"][0]
    for place in [lambda t: t, lambda t: t["device"], lambda t: t["entries"][0]]:
        for key, value in itertools.product(place(first), [None, [[{}]]]):
            manifest = json.loads(text)
            place(manifest["targets"][0])[key] = value
            copy.write("m.json", json.dumps(manifest))
            assert rebuild(copy, status=2)["error"].startswith("m.json: targets[0]")


def test_other_files_and_flags_are_refused(copy):
    text = (copy.folder / "m.json").read_text()
    for damaged, message in [
        (text[:200], "m.json"),
        ("{}", "is not a manifest"),
        (text.replace('"cores"', '"threads"'), "device: needs the key 'cores'"),
        (text.replace('"verified": true', '"verified": 1'), "must be true or false"),
        (text.replace('"version": 1', '"version": 2'), "this version of Burnish reads 1"),
        (text.replace('"recipe": "recipe"', '"recipe": "other"'), "the recipe is 'recipe'"),
    ]:
        copy.write("m.json", damaged)
        assert message in rebuild(copy, status=2)["error"]
    assert "as they are" in rebuild(copy, "--kernel=k", status=2)["error"]
    assert "such as sm_75" in rebuild(copy, "--oldest-gpu=75", status=2)["error"]
    assert "is a manifest too" in copy.bundle("--from=m.json", file="m.json", status=2)["error"]
    assert "would destroy" in copy.bundle("--manifest=recipe.toml", status=2)["error"]


def test_pinned_instruction_sets_merge_and_the_baseline_moves_to_another_architecture(project):
    project.create(top=BASELINE, kernel=MARCH, parameters='ISA = ["native"]')
    for isa, size in [("baseline", 100), (NEWER, 200)]:
        flags = [f"--set=ISA={isa}", f"--store={isa}.db"]
        project.tune(f"--dim=n={size}", *flags)
        project.bundle("--calibrate=0", f"--manifest={isa}.json", *flags)
    manifests = ["baseline.json", f"{NEWER}.json"]
    assert len(targets(rebuild(project, manifests=manifests))) == 2
    assert project.explain("--dim=n=100", file="b.bundle")["pick"]["name"] == f"k ISA={NEWER}"

    for name in manifests:
        change(project, lambda target: target["device"].update(architecture="riscv64"), name)
    made = rebuild(project, manifests=manifests)
    assert "instruction sets of riscv64 is left out" in made["warnings"][0]
    assert project.explain(file="b.bundle")["pick"]["name"] == "k ISA=baseline"


def test_cuda_entries_reach_older_gpus_or_are_left_out_with_no_compiler(copy):
    copy.write("kernel.cu", PRELUDES["cu"] + "KERNEL run(float* out, float* x, long n) {}\n")
    copy.edit("recipe.toml", '"kernel.cpp"', '"kernel.cu"\ngrid = [1]\nblock = [1]')
    gpu = {"backend": "cuda", "name": "GPU", "architecture": "sm_90", "compute_capability": 90}
    change(copy, lambda target: target["device"].update(gpu))
    made = rebuild(copy, "--oldest-gpu=sm_75")
    if "no NVRTC" in " ".join(made["warnings"]):
        assert targets(made) == []
        return
    assert targets(made)[0]["entries"][0]["needs"] == ["sm_75"]
    assert targets(rebuild(copy))[0]["entries"][0]["needs"] == ["sm_90"]


@pytest.mark.parametrize("portable", [False, True])
def test_only_a_portable_kernel_is_offered_on_another_platform(opencl, portable):
    opencl.create(kernel=f"portable = {str(portable).lower()}", size=64).tune()
    opencl.bundle("--calibrate=0", "--manifest=m.json")
    change(opencl, lambda target: target["device"].update(platform="Other", name="Other"))
    rebuild(opencl)
    flags = [f"--device={opencl.device.id}"]
    pick = opencl.explain(*flags, file="b.bundle", status=0 if portable else 1)["pick"]
    assert (pick and pick["match"]) == ("fallback" if portable else None)

    opencl.edit("recipe.toml", '"n"]\ngrid', '"n", 1]\ngrid')
    assert "no longer fits the recipe" in rebuild(opencl, status=2)["error"]
