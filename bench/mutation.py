"""The share of mutants that `probe` catches on the corpus, and whether it rejects right kernels.

A survivor counts as missed unless corpus/survivors.toml says that it changes nothing.
"""

import argparse
import json
import shutil
import tempfile
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from harness import CORPUS, run_json

Mutant = dict[str, Any]


def recipes(names: list[str]) -> list[Path]:
    return [
        path
        for path in sorted(CORPUS.glob("*.toml"))
        if path.stem != "survivors" and (not names or path.stem in names)
    ]


def mutants_of(recipe: Path, device: str, only: list[str] | None) -> list[Mutant]:
    chosen = ["--mutate"] if only is None else [f"--mutant={name}" for name in only]
    evidence = run_json("probe", recipe, f"--device={device}", *chosen)
    if evidence["verdict"] != "pass":
        raise RuntimeError(f"{recipe.name} is {evidence['verdict']}")
    mutants: list[Mutant] = evidence["mutants"]["list"]
    return mutants


def harmless_in(mutants: list[Mutant]) -> list[str]:
    return [mutant["id"] for mutant in mutants if mutant["code"] in ("", "wrong_result")]


def screen(names: list[str], file: Path) -> None:
    """Lists the mutants that neither fault nor hang on PoCL, for a GPU that others share."""
    harmless = {}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(CORPUS, folder, dirs_exist_ok=True)
        for recipe in recipes(names):
            first = harmless_in(mutants_of(recipe, "opencl", None))
            # Where any number passes, a mutant goes on to the checks that a wrong one cuts short.
            lax = Path(folder) / recipe.name
            lax.write_text("tolerance = { absolute = 1e30 }\n" + recipe.read_text())
            chosen = [f"--mutant={name}" for name in first]
            evidence = run_json("probe", lax, "--device=opencl", "--shapes=0", *chosen)
            harmless[recipe.stem] = harmless_in(evidence["mutants"]["list"])
    file.write_text(json.dumps(harmless))


def mutate(device: str, names: list[str], screened: Path | None) -> None:
    examined = tomllib.loads((CORPUS / "survivors.toml").read_text())
    harmless = json.loads(screened.read_text()) if screened else None
    totals: Counter[str] = Counter()
    for recipe in recipes(names):
        counts: Counter[str] = Counter()
        for mutant in mutants_of(recipe, device, harmless[recipe.stem] if harmless else None):
            fate = mutant["fate"]
            if fate == "survived":
                fate = next((kind for kind in examined if mutant["id"] in examined[kind]), "missed")
            if fate == "missed":
                print(f"    {mutant['id']}\n      - {mutant['before']}\n      + {mutant['after']}")
            counts[fate] += 1
            counts["faults"] += fate == "caught" and mutant["code"] != "wrong_result"
        print(f"  {recipe.stem}: {dict(counts)}", flush=True)
        totals += counts
        if screened and totals["faults"] > 5:
            print("  Stopping: the screen let too many faults through")
            break
    changing = totals["caught"] + totals["missed"] + totals["changes_behaviour"]
    print(f"{dict(totals)}\n{totals['caught']} of {changing}: {totals['caught'] / changing:.1%}")


def accept_all(device: str, names: list[str]) -> None:
    verdicts: Counter[str] = Counter()
    for recipe in recipes(names):
        for sample in run_json("space", recipe, f"--device={device}", "--samples=100")["samples"]:
            pins = [f"--set={name}={value}" for name, value in sample["parameters"].items()]
            verdict = run_json("probe", recipe, f"--device={device}", *pins)["verdict"]
            verdicts[verdict] += 1
            if verdict != "pass":
                print(f"  {recipe.stem} {' '.join(pins)}: {verdict}")
    print(f"Every configuration: {dict(verdicts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["mutate", "accept", "screen"])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--recipe", action="append", default=[], help="by default, all")
    parser.add_argument("--screened", type=Path, help="the file that `screen` writes")
    arguments = parser.parse_args()
    if arguments.task == "screen":
        screen(arguments.recipe, arguments.screened)
    elif arguments.task == "mutate":
        mutate(arguments.device, arguments.recipe, arguments.screened)
    else:
        accept_all(arguments.device, arguments.recipe)


if __name__ == "__main__":
    main()
