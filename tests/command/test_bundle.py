"""What `bundle` puts in, and what `explain` says of it."""

import resource
import shutil

import pytest
from application import patch
from project import ARGUMENTS, BUFFERS, DOUBLE, SIGNATURE, Project

SLOWLY = "volatile float y = 0; for (int j = 0; j < 40; ++j) y = 2 * x[i]; out[i] = y;"
WHOLE_TILES_ONLY = f"if (i < n / 8 * 8) {{ {DOUBLE} }}"
# Mode 0 has a large fixed cost, and mode 1 a large one for each element.
FOR_LARGE = f"if (i == 0) for (volatile int j = 0; j < 30000; j = j + 1); {DOUBLE}"


def entries(made):
    return {entry["name"]: entry for entry in made["recipes"][0]["targets"][0]["entries"]}


def picked(project, n, *flags):
    pick = project.explain(f"--dim=n={n}", *flags)["pick"]
    return pick["name"], pick["match"]


@pytest.mark.parametrize("cost", ["", 'cost = { macs = "n" }'], ids=["neighbours", "model"])
def test_each_shape_gets_the_entry_that_suits_it(project, cost):
    project.create_modes(FOR_LARGE, SLOWLY, f"{FOR_LARGE} {SLOWLY}", kernel=cost)
    project.tune("--dim=n=4,30,30000,100000")
    made = project.bundle("--calibrate=6")
    assert sorted(entries(made)) == ["k MODE=0", "k MODE=1"]
    assert made["recipes"][0]["targets"][0]["time_error"] > 0
    assert picked(project, 30) == ("k MODE=1", "exact")
    assert picked(project, 13) == ("k MODE=1", "predicted")
    assert picked(project, 54321) == ("k MODE=0", "predicted")
    assert picked(project, 10**9) == ("k MODE=0", "predicted")
    assert picked(project, 13, "--pin=k MODE=0")[0] == "k MODE=0"
    assert (project.explain()["pick"]["rates"] is not None) == bool(cost)
    assert "Pick: k MODE=1\n      exact" in project.run("explain", "a.bundle", "--dim=n=30").out


def test_weights_decide_what_a_small_bundle_keeps(project):
    project.create_modes(FOR_LARGE, SLOWLY)
    for weights, kept in [((100, 1), "k MODE=1"), ((1, 100), "k MODE=0")]:
        project.write("shapes.csv", "n,weight\n4,{}\n100000,{}\n".format(*weights))
        project.tune("--shapes=shapes.csv")
        assert list(entries(project.bundle("--max-entries=1", "--calibrate=0"))) == [kept]


def test_what_is_wrong_on_ragged_shapes_is_offered_only_where_it_passed(anywhere):
    slow = "for (int j = 0; j < 300; ++j) ((volatile GLOBAL float*)out)[i] = 2 * x[i];"
    anywhere.create_modes(WHOLE_TILES_ONLY, slow).tune("--dim=n=4096,8192")
    made = anywhere.bundle("--calibrate=0")
    assert entries(made)["k MODE=0"]["offered_for"] == ["n == 4096", "n == 8192"]
    assert (
        "k MODE=0 is offered only for tuned shapes on which it passed: at n=" in made["warnings"][0]
    )
    assert picked(anywhere, 4096) == ("k MODE=0", "exact")
    usable, excluded = anywhere.explain("--dim=n=4104")["candidates"]
    assert (usable["name"], excluded["excluded"]) == (
        "k MODE=1",
        "it is offered only for n == 4096; n == 8192",
    )


@pytest.mark.parametrize(
    "body",
    [
        f"{DOUBLE} if (n > 5000 && n < 90000 && n != 8192) out[i] = 0;",
        "out[i] = 2 * x[i]; volatile float next = x[i + 1];",
    ],
    ids=["between-the-tuned-sizes", "reads-past-the-end"],
)
def test_subtler_faults_are_not_shipped_for_other_shapes(project, body):
    project.create(body).tune("--dim=n=101,100001")
    assert entries(project.bundle("--calibrate=8"))["k MODE=0"]["offered_for"] == [
        "n == 101",
        "n == 100001",
    ]
    assert project.explain("--dim=n=7000", status=1)["pick"] is None


def test_constraints_hold_at_untuned_shapes_and_a_general_entry_is_kept(project):
    project.create_modes(
        WHOLE_TILES_ONLY, SLOWLY, kernel='constraints = ["MODE == 1 or n % 8 == 0"]'
    )
    project.ship("--dim=n=4096")
    assert picked(project, 800)[0] == "k MODE=0"
    assert (
        project.explain("--dim=n=801")["candidates"][1]["excluded"]
        == "it needs MODE == 1 or n % 8 == 0"
    )


def test_a_launch_limit_at_one_shape_leaves_an_entry_its_others(opencl):
    opencl.create(parameters="MODE = [1, 0]")
    opencl.edit("recipe.toml", "block = [64]", 'block = ["n if MODE else 64"]')
    opencl.tune("--dim=n=50", "--set=MODE=1")
    opencl.tune("--dim=n=100000")
    made = opencl.bundle("--calibrate=0")
    assert not any("only for tuned" in w or "left out" in w for w in made["warnings"])
    assert picked(opencl, 99999)[0] == "k MODE=0"


def test_a_value_that_a_size_allowed_is_not_used_at_another(project):
    project.create(parameters='MODE = "[t for t in [8] if n % t == 0] or [1]"').ship("--dim=n=4096")
    assert "it needs MODE in" in project.explain("--dim=n=801", status=1)["message"]


def test_a_specialised_size_never_gets_a_neighbours_binary(project):
    project.create(f"if (i < SIZE) {DOUBLE}", kernel='defines = { SIZE = "n" }').ship(
        "--dim=n=100,200"
    )
    assert picked(project, 200)[1] == "exact"
    assert "offered only for n == 100" in project.explain("--dim=n=101", status=1)["message"]


def test_an_edit_since_tuning_is_checked_before_it_ships(project):
    project.create_modes(DOUBLE, SLOWLY).tune()
    project.edit("kernel.cpp", f"{DOUBLE}\n#elif", "out[i] = 3 * x[i];\n#elif")
    assert list(entries(project.bundle())) == ["k MODE=1"]
    before = (project.folder / "a.bundle").read_bytes()
    project.edit("kernel.cpp", "y = 2 * x[i]", "y = x[i]")
    assert "passes its checks" in project.bundle(status=1)["error"]
    assert (project.folder / "a.bundle").read_bytes() == before


def test_a_kernel_that_counts_on_these_cores_is_kept_to_them(project):
    project.environment["OMP_NUM_THREADS"] = "1"
    body = "out[i] = omp_get_max_threads() == 1 ? 2 * x[i] : 0;"
    project.create(body, before="#include <omp.h>", size=100).ship()
    assert "it needs device.cores <= 1" in project.explain("--assume=cores=4", status=1)["message"]


def test_a_kernel_that_fails_beyond_the_tuned_sizes_is_kept_below_them(project):
    project.create(f"if (i < 2048) {DOUBLE}", size=1000).ship()
    assert picked(project, 999)[1] == "predicted"
    assert "it needs n <= 1000" in project.explain("--dim=n=3000", status=1)["message"]


def test_a_stage_that_no_check_ran_does_not_ship(project):
    stages = 'stage = [{ name = "all" }, { name = "huge", when = "n > 2**30" }]'
    project.create(kernel=stages, size=100).tune()
    assert "no shape was checked with stage 'huge'" in project.bundle()["warnings"][0]
    assert "extrapolated" in project.explain("--dim=n=2**30")["pick"]["reason"]
    assert "it needs not (n > 2**30)" in project.explain("--dim=n=2**31", status=1)["message"]


def test_a_second_launch_is_checked_on_ragged_shapes(project):
    stages = 'stage = [{ name = "fill", entry = "fill", arguments = ["two"], once = true },\n'
    stages += '{ name = "run", arguments = ["out", "x", "n", "two"] }]'
    buffers = BUFFERS + '\ntwo = { type = "f32", shape = [1], access = "scratch" }'
    project.create(kernel=stages, buffers=buffers, size=256)
    project.write_kernel(f"""KERNEL fill(float* two) {{ *two = 2; }}
KERNEL run({SIGNATURE}, float* two) {{ EACH(i, n) out[i] = *two * x[i]; if (n % 8) *two = 0; }}""")
    project.tune()
    assert "when run again" in project.bundle()["warnings"][0]


def test_an_odd_multiple_and_a_boolean_choice(project):
    options = {"top": "[choices]\nbias = [false, true]", "kernel": 'constraints = ["n % 47 == 0"]'}
    project.create(**options).tune("--dim=n=47,4700", "--dim=bias=true")
    target = project.bundle("--dim=bias=true", "--calibrate=3")["recipes"][0]["targets"][0]
    assert len(target["shapes"]) == 5
    assert picked(project, 94, "--dim=bias=true")[0] == "k MODE=0"


def test_parts_of_one_recipe_merge(project):
    project.create(size=100)
    shutil.copy(project.folder / "kernel.cpp", project.folder / "other.cpp")
    project.edit("other.cpp", "2 * x[i]", "x[i] + x[i]")
    other = f'[kernel.o]\nsource = "other.cpp"\nentry = "run"\narguments = {ARGUMENTS}\n'
    project.edit("recipe.toml", "[kernel.k]", other + "[kernel.k]")
    project.tune()
    project.bundle("--kernel=k", file="k.bundle")
    project.bundle("--kernel=o", "k.bundle")
    assert {each["kernel"] for each in project.explain()["candidates"]} == {"k", "o"}


def test_with_no_reference_it_takes_a_flag(project):
    project.create(reference=None, size=100).tune()
    assert "--unverified" in project.bundle(status=2)["error"]
    assert not project.bundle("--unverified")["recipes"][0]["targets"][0]["verified"]
    assert "UNVERIFIED" in project.run("explain", "a.bundle").out


def test_the_same_store_gives_the_same_bytes_anywhere(anywhere, tmp_path_factory):
    first = anywhere.create_modes(DOUBLE, SLOWLY).ship("--dim=n=100,3000").read_bytes()
    moved = Project(tmp_path_factory.mktemp("elsewhere"), anywhere.device)
    for name in ["recipe.toml", anywhere.kernel_file, "reference.cpp", "burnish.db"]:
        shutil.copy(anywhere.folder / name, moved.folder)
    moved.bundle("--calibrate=2")
    assert (moved.folder / "a.bundle").read_bytes() == first
    assert bytes(anywhere.folder) not in first


def test_a_full_disk_leaves_the_old_bundle(project):
    before = project.create(size=100).ship().read_bytes()
    shutil.copy(project.folder / "a.bundle", project.folder / "b.bundle")
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))}
    assert project.run("bundle", "b.bundle", "-o", "a.bundle", **limit).status == 2
    assert (project.folder / "a.bundle").read_bytes() == before


def test_recipes_and_devices_merge_in_any_order(project):
    project.create(top='id = "one"', size=100).ship()
    project.edit("recipe.toml", '"one"', '"two"')
    project.tune()
    project.bundle(file="b.bundle")
    name = project.explain()["device"]["name"].encode()
    shutil.copy(project.folder / "a.bundle", project.folder / "c.bundle")
    patch(project.folder / "c.bundle", name, b"Z" * len(name))

    def merged(*names):
        assert project.run("bundle", *(f"{n}.bundle" for n in names), "-o", "all").status == 0
        return (project.folder / "all").read_bytes()

    assert merged("c", "b", "a", "a") == merged("a", "b", "c")
    assert "name one: one, two" in project.explain(file="all", status=2)["error"]
    own, other = project.explain("--recipe=one", file="all")["candidates"]
    assert [(own["match"], own["device"]), other["match"]] == [("exact", name.decode()), "fallback"]
    assert project.explain("--recipe=one", "--device=ZZ", file="all")["pick"]["device"][0] == "Z"


def test_bundles_that_disagree_do_not_merge(project):
    project.create(size=100).ship()
    project.edit("kernel.cpp", "2 * x[i]", "x[i] + x[i]")
    assert "another version" in project.bundle("a.bundle", file="b.bundle", status=2)["error"]
    project.edit("recipe.toml", "n = 100", "n = 100\nspare = 1")
    assert "other dimensions" in project.bundle("a.bundle", file="b.bundle", status=2)["error"]


def test_stated_rates_rank_for_a_device_that_is_not_here(project):
    cost = """[kernel.k.cost]
macs = "n"
prepare_bytes = "4 * n"
[[kernel.k.cost.rates]]
device = "A55"
kernel_macs_cycle = "2 + MODE"
prepare_bytes_cycle = 8
"""
    project.create(kernel=cost, size=1000).ship()
    assert project.explain()["pick"]["rates_measured"]
    absent = ["--assume=name=Cortex-A55", "--assume=clock_hz=1000000000"]
    pick = project.explain(*absent)["pick"]
    assert (pick["rates_measured"], pick["match"]) == (False, "fallback")
    assert pick["estimated_ms"] == pytest.approx((1000 / 2 + 4000 / 8) * 1e-6)
    assert "stated rates, unmeasured" in project.run("explain", "a.bundle", *absent).out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["recipe.toml", "-o", "burnish.db"], "is a store"),
        (["recipe.toml", "-o", "kernel.cpp"], "is a source"),
        (["recipe.toml", "-o", "b", "--dim=m=1"], "unknown dimension or choice 'm'"),
        (["recipe.toml", "-o", "b", "--dim=n=5"], "has no winner"),
        (["recipe.toml", "-o", "b", "--store=none.db"], "none.db"),
        (["kernel.cpp", "-o", "b"], "does not start as a bundle does"),
    ],
    ids=range(6),
)
def test_bad_input(project, arguments, words):
    project.create(size=100).tune()
    result = project.run("bundle", *arguments)
    assert (result.status, words in result.err) == (2, True), result.err
    assert not (project.folder / "b").exists()
