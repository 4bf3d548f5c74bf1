"""`burnish export`."""

import csv
import io
import json
import subprocess

from project import DOUBLE

SLEEP = "#include <unistd.h>"
SLOW = f"usleep(5000); {DOUBLE}"


def export(project, name, *flags):
    result = project.run("export", "--format", name, *flags)
    assert result.status == 0, result.err
    return result.out


def rows_of(project, *flags):
    return list(csv.DictReader(io.StringIO(export(project, "csv", *flags))))


def test_t4_has_every_trial_and_doubles_as_a_kernel_tuner_cache(project):
    trials = (
        project.create_modes(DOUBLE, "out[i] = 1;", "nonsense", "__builtin_trap();").tune().by()
    )
    text = export(project, "t4")
    t4 = json.loads(text)
    results = {each["configuration"]["MODE"]: each for each in t4["results"]}
    verdicts = {mode: (each["invalidity"], each["correctness"]) for mode, each in results.items()}
    assert verdicts == {
        0: ("correct", 1),
        1: ("correctness", 0),
        2: ("compile", 0),
        3: ("runtime", 0),
    }
    assert results[0]["measurements"] == [
        {"name": "time", "value": trials[0]["time_ms"], "unit": "ms"}
    ]
    assert results[0]["times"]["runtimes"] == trials[0]["samples_ms"]
    assert (t4["tune_params_keys"], t4["cache"]["0"]["time"]) == (["MODE"], trials[0]["time_ms"])
    assert t4["cache"]["1"]["time"] == "RuntimeFailedConfig"
    assert text.strip().endswith("}\n}")


def test_text_stays_text(project):
    words = ["=1+1", "@a", 'a,"b"', "-x", "'=y", "??=; int oops"]
    name = 'r */\n#error "oops" \\'
    project.create(
        top=f"id = {json.dumps(name)}", parameters=f"status = {json.dumps(words)}\nN = [-1]"
    )
    project.tune()
    cells = {row["parameter:status"] for row in rows_of(project)}
    assert cells == {"'=1+1", "'@a", 'a,"b"', "'-x", "''=y", "??=; int oops"}
    assert {row["N"] for row in rows_of(project)} == {"-1"}
    export(project, "csv", "-o", "out.csv")
    again = project.run("replay", "out.csv", "--json").json
    assert (again["valid"], again["optimum"]["parameters"]["status"] in words) == (6, True)

    winner = project.tune().json["best"]["parameters"]["status"]
    export(project, "header", "-o", "winner.h", "--prefix", "K_")
    project.write(
        "use.c",
        '#include <stdio.h>\n#include "winner.h"\nint main(void) {'
        'printf("%s|%s|%d", K_BURNISH_RECIPE, K_status, 1 -K_N); return 0; }\n',
    )
    subprocess.run(["gcc", "-std=c89", "-Wall", "-Werror", "use.c"], cwd=project.folder, check=True)
    assert subprocess.check_output(project.folder / "a.out", text=True) == f"{name}|{winner}|2"


def test_a_header_defines_what_the_kernel_saw(project):
    project.create(parameters='BORDER = ["wrap"]\nFAST = [true]\nSCALE = [0.5]').tune()
    lines = export(project, "header").splitlines()
    assert lines[-4:] == [
        "#define BORDER wrap",
        "#define BORDER_wrap 1",
        "#define FAST 1",
        "#define SCALE 0.5",
    ]


def test_the_winner_is_never_of_an_earlier_source_or_a_narrowed_run(project):
    project.create_modes(SLOW, DOUBLE, before=SLEEP, size=1).tune()
    project.tune("--set", "MODE=0")
    assert "#define MODE 1\n" in export(project, "header")
    assert len(rows_of(project)) == 2

    project.create_modes(SLOW, "out[i] = 1;", before=SLEEP, size=1).tune("--set", "MODE=0")
    assert "#define MODE 0\n" in export(project, "header")
    assert [row["MODE"] for row in rows_of(project)] == ["0"]

    project.create_modes(SLOW, DOUBLE, before=SLEEP, size=1).tune()
    assert "#define MODE 1\n" in export(project, "header")
    project.edit(
        "recipe.toml", "[kernel.k.parameters]", 'constraints = ["MODE != 1"]\n[kernel.k.parameters]'
    )
    project.tune("--set", "MODE=0")
    assert "#define MODE 0\n" in export(project, "header")


def test_a_header_needs_a_verified_winner(project):
    project.create(reference=None).tune()
    assert project.run("export", "--format=header", "-o", "winner.h").status == 2
    assert not (project.folder / "winner.h").exists()
    assert "#define BURNISH_VERIFIED 0" in export(project, "header", "--unverified")
    assert rows_of(project)[0]["verified"] == "false"
    project.create("out[i] = 1;").tune(status=1)
    assert project.run("export", "--format=header").status == 1


def test_several_problems_need_a_choice(project):
    project.create(size=5).tune()
    project.tune("--dim", "n=6")
    result = project.run("export", "--format=csv")
    assert (result.status, "--problem 1: recipe on cpu" in result.err) == (2, True)
    assert '"n=5"' in export(project, "header", "--problem", "1")
    assert '"n=6"' in export(project, "header", "recipe.toml", "--dim", "n=6", "--device", "cpu")
    assert project.run("export", "--format=csv", "--dim", "n=7").status == 2


def test_an_export_harms_no_store_and_makes_none(project):
    assert "no such file" in project.run("export", "--format=csv").err
    assert not (project.folder / "burnish.db").exists()
    project.create().tune()
    for name in ("burnish.db", "recipe.toml"):
        assert "would destroy" in project.run("export", "--format=csv", "-o", name).err
    assert len(rows_of(project)) == 1
