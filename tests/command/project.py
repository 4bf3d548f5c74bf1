"""A user's folder, and the command run in it. One kernel text serves every language."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BURNISH = os.environ.get("BURNISH", str(ROOT / "build/bin/burnish"))

PRELUDES = {
    "cpp": """#define KERNEL extern "C" void
#define GLOBAL
#define STATE static
#define EACH(i, n) for (long i = 0; i < (n); ++i)
""",
    "cl": """#define KERNEL __kernel void
#define GLOBAL __global
#define EACH(i, n) for (long i = get_global_id(0); i < (n); i += get_global_size(0))
""",
    "cu": """#define KERNEL __global__ void
#define GLOBAL
#define STATE __device__
#define EACH(i, n) \\
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += gridDim.x * blockDim.x)
""",
}

STRATEGIES = ["model", "random", "exhaustive", "annealing", "genetic", "local"]
SIGNATURE = "GLOBAL float* out, GLOBAL float* x, long n"
ARGUMENTS = '["out", "x", "n"]'
BUFFERS = """x = { type = "f32", shape = ["n"] }
out = { type = "f32", shape = ["n"], access = "write" }"""
DOUBLE = "out[i] = 2 * x[i];"
# Expands to nothing, 2**40 times.
HANGS_THE_COMPILER = (
    "#define X0\n" + "".join(f"#define X{k + 1} X{k} X{k}\n" for k in range(40)) + "X40"
)


@dataclass(frozen=True)
class Device:
    id: str
    is_gpu: bool = False

    @property
    def extension(self):
        return {"cpu": "cpp", "opencl": "cl", "cuda": "cu"}[self.id.split(":")[0]]

    @property
    def launch(self):
        return "" if self.id == "cpu" else "grid = [16]\nblock = [64]"


CPU = Device("cpu")


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def by(self, parameter="MODE"):
        return {trial["parameters"][parameter]: trial for trial in self.json["trials"]}

    def outcomes(self, parameter="MODE"):
        return {value: trial["outcome"] for value, trial in self.by(parameter).items()}


class Evidence(dict):
    def codes(self, group="passes"):
        return {item["name"]: item["code"] for item in self[group]}

    def item(self, name):
        return next(item for item in self["passes"] + self["controls"] if item["name"] == name)


def mutation(name, find, replace):
    return f'[[mutation]]\nname = "{name}"\nfind = "{find}"\nreplace = "{replace}"\n'


def by_mode(*bodies):
    """Kernel text in which the parameter MODE picks one of the bodies."""
    arms = "".join(f"#elif MODE == {mode}\n{body}\n" for mode, body in enumerate(bodies))
    return f"\n#if 0\n{arms}#endif\n"


class Project:
    def __init__(self, folder, device=CPU):
        self.folder = folder
        self.device = device
        self.kernel_file = f"kernel.{device.extension}"
        (folder / "tmp").mkdir()
        self.environment = {
            **os.environ,
            "BURNISH_CACHE_DIR": str(folder / "cache"),
            "TMPDIR": str(folder / "tmp"),
        }

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def write_kernel(self, text):
        self.write(self.kernel_file, PRELUDES[self.device.extension] + text)

    def create(
        self,
        body=DOUBLE,
        *,
        reference=DOUBLE,
        parameters="MODE = [0]",
        buffers=BUFFERS,
        signature=SIGNATURE,
        arguments=ARGUMENTS,
        size=100_003,  # Large enough for a GPU to compare it in place.
        top="",
        kernel="",
        before="",
    ):
        """A recipe whose kernel and reference run their bodies for each i below n."""
        self.write_kernel(f"{before}\nKERNEL run({signature}) {{ EACH(i, n) {{ {body} }} }}\n")
        recipe = f"{top}\n[dimensions]\nn = {size}\n[buffers]\n{buffers}\n"
        if reference:
            function = f"KERNEL run({signature}) {{ EACH(i, n) {{ {reference} }} }}\n"
            self.write("reference.cpp", PRELUDES["cpp"] + function)
            recipe += '[reference]\nsource = "reference.cpp"\nentry = "run"\n'
            recipe += f"arguments = {arguments}\n"
        recipe += f'[kernel.k]\nsource = "{self.kernel_file}"\nentry = "run"\n'
        recipe += f"arguments = {arguments}\n{self.device.launch}\n{kernel}\n"
        self.write("recipe.toml", f"{recipe}[kernel.k.parameters]\n{parameters}\n")
        return self

    def create_modes(self, *bodies, **options):
        return self.create(by_mode(*bodies), parameters=f'MODE = "range({len(bodies)})"', **options)

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [BURNISH, *arguments]
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, **pipes | options)

    def run(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(timeout=300)
            finally:
                process.kill()
        return Result(process.returncode, out, err)

    def tune_arguments(self, *flags):
        return ["tune", "recipe.toml", "--device", self.device.id, *flags]

    def tune(self, *flags, status=0, **options):
        result = self.run(*self.tune_arguments("--json", *flags), **options)
        assert result.status == status, result.out + result.err
        return result

    def probe(self, *flags, status=0):
        """Its evidence. Few shapes are tried, and any adapter will do, unless the flags differ."""
        usual = {"--shapes": "8", "--adapter-policy": "any", "--device": self.device.id}
        given = {flag.split("=")[0] for flag in flags}
        defaults = [f"{flag}={value}" for flag, value in usual.items() if flag not in given]
        result = self.run("probe", "recipe.toml", "--json", *defaults, *flags)
        assert result.status == status, " ".join(result.out.split()) + result.err
        return Evidence(result.json)

    def bench(self, *flags, status=0):
        result = self.run("bench", "recipe.toml", "--json", *flags)
        assert result.status == status, result.out + result.err
        return result.json

    def summary(self, *flags):
        return self.run(*self.tune_arguments(*flags)).out

    def refusal(self, *flags):
        """The message of a run that must end as bad input."""
        result = self.tune(*flags, status=2)
        assert result.json["error"] in result.err
        return result.json["error"]

    def query(self, sql):
        with closing(sqlite3.connect(self.folder / "burnish.db", timeout=60)) as store, store:
            return store.execute(sql).fetchall()

    def bundle(self, *flags, status=0, file="a.bundle"):
        result = self.run("bundle", "recipe.toml", "-o", file, "--json", *flags)
        assert result.status == status, result.out + result.err
        return result.json

    def ship(self, *flags):
        """Tunes all of the space, and gives the bundle's path."""
        self.tune("--strategy=exhaustive", *flags)
        self.bundle("--calibrate=2")
        return self.folder / "a.bundle"

    def explain(self, *flags, status=0, file="a.bundle"):
        result = self.run("explain", file, "--json", *flags)
        assert result.status == status, result.out + result.err
        return result.json
