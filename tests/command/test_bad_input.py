"""Bad input gets exit 2, and a message with the file, the line and the cause."""

import numpy as np
import pytest
from project import BUFFERS

X = 'x = { type = "f32", shape = ["n"] }'
STAGE = 'MODE = [0]\n[[kernel.k.stage]]\nonce = true\narguments = ["out", "x", "n"] #!'

# What to replace in a good recipe, with what, and what the message says. "#!" marks its line.
MISTAKES = [
    ("[dimensions]", "[dimension] #!", "unknown key 'dimension'; did you mean 'dimensions'?"),
    (X, X.replace("shape", "shap") + "#!", "did you mean 'shape'?"),
    (X, X.replace("f32", "f33") + "#!", "unknown type 'f33'; did you mean 'f32'?"),
    (X, X.replace('["n"]', '"n"') + "#!", "'shape' has the wrong type: expected a list"),
    (X, X.replace('"n"', '"m"') + "#!", "unknown name 'm'; did you mean 'n'?"),
    (X, X.replace('"n"', '"n - n"') + "#!", "must be at least 1, not 0"),
    (X, X.replace('"n"', '"n / 2"') + "#!", "expected a 64-bit integer, not 50001.5"),
    (X, X.replace('"n"', '"n**4"') + "#!", "integer overflow"),
    (X, X.replace('"n"', '"n", "n", "n", "n"') + "#!", "overflows"),
    (X, X.replace('"n"', '"n", "n", 1000') + "#!", "buffer 'x' is too large"),
    (X, X.replace(" }", ', file = "none.npy" }#!'), "no such file"),
    (X, X.replace(" }", ', access = "writ" }#!'), "did you mean 'write'?"),
    (X, X.replace(" }", ", range = [2, 1] }#!"), "low < high"),
    (X, X.replace(" }", ", align = 3 }#!"), "power of two"),
    (X, X.replace(" }", ', fill = "1 // (i - 5)" }#!'), "division by zero (with i=5)"),
    (X, X + '\nn = { type = "f32", shape = [1] } #!', "the name 'n' is already taken"),
    ('"write" }', '"write", fill = 0 }#!', "use 'clear'"),
    ('"write" }', '"write", strides = [0] }#!', "overlap"),
    ("n = 100003", "n = 99999999999999999999 #!", ""),
    ("n = 100003", "n = [1] #!", "wrong type"),
    ('"kernel.cpp"', '"kernal.cpp" #!', "no such file"),
    ('"kernel.cpp"', '"recipe.toml" #!', "must give its language"),
    ('"kernel.cpp"\nentry = "run"', '"kernel.cpp"\nentry = "runn" #!', "did you mean 'run'?"),
    ("[kernel.k]", "[kernel.k]\ngrid = [1] #!", "'grid' does not apply to C++ kernels"),
    ("[kernel.k]", '[kernel.k]\nspecialize = ["m"] #!', "did you mean 'n'?"),
    ("[kernel.k]", '[kernel.k]\nincludes = ["none"] #!', "no such folder"),
    ("[kernel.k]", '[kernel.k]\noptions = ["-O{OPT}"] #!', "unknown name 'OPT'"),
    ("[kernel.k]", '[kernel.k]\nconstraints = ["1 or MOED"] #!', "did you mean 'MODE'?"),
    ("[kernel.k]", '[kernel.k]\nconstraints = ["MODE > 5"] #!', "no valid configuration"),
    ("[kernel.k]", '[kernel.k]\nconstraints = ["n % MODE == 0"] #!', "division by zero"),
    ("[kernel.k]", f'[kernel.k]\nconstraints = ["{"(" * 99}1{")" * 99}"] #!', "at most 64 deep"),
    ("MODE = [0]", "MODE = [] #!", "at least one value"),
    ("MODE = [0]", 'MODE = "range(10**9)" #!', "at most 1000000 items"),
    ("MODE = [0]", 'MODE = ["1\\n#error"] #!', "may hold no line break"),
    ("MODE = [0]", '"A B" = [0] #!', "cannot be a name"),
    ("MODE = [0]", "n = [0] #!", "already taken"),
    ("[kernel.k]", '[work]\nflops = "1 / 0" #!\n[kernel.k]', "division by zero"),
    ("MODE = [0]", STAGE, "runs once"),
    ("MODE = [0]", f"MODE = {'[' * 5000} #!", ""),
    ("MODE = [0]", f"{'a.' * 200_000}a = 1 #!", "at most 1000 parts"),
]


def marked_line(project):
    lines = (project.folder / "recipe.toml").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if "#!" in line)


@pytest.mark.parametrize(("old", "new", "words"), MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_in_a_recipe(project, old, new, words):
    project.create().edit("recipe.toml", old, new)
    message = project.refusal()
    assert message.startswith(f"recipe.toml:{marked_line(project)}: ")
    assert words in message


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ('["out", "x"]', "is given 2 arguments, but its entry takes 3"),
        ('["out", "n", "n"]', "argument 2 of 'k' is a pointer"),
        ('["out", "x", "x"]', "argument 3 of 'k' is a number"),
        ('["out", "x", "2**31"]', "is i32, which cannot hold 2147483648"),
        ('["out", "x", "n / 2"]', "is i32, which cannot hold 50001.5"),
        ('["out", "wide", "n"]', "the buffer holds f64, but the entry's argument points to f32"),
        ('["otu", "x", "n"]', "did you mean 'out'?"),
    ],
)
def test_arguments_that_do_not_match_the_entry(anywhere, arguments, words):
    anywhere.create(
        reference=None,
        signature="GLOBAL float* out, GLOBAL float* x, int n",
        arguments=f"{arguments} #!",
        buffers=f'{BUFFERS}\nwide = {{ type = "f64", shape = ["n"] }}',
    )
    message = anywhere.refusal()
    assert message.startswith(f"recipe.toml:{marked_line(anywhere)}: ")
    assert words in message


def test_buffers_larger_than_the_device(anywhere):
    assert "too large" in anywhere.create().refusal("--dim", f"n={10**12}")


def test_a_recipe_past_the_size_limit(project):
    project.create(top="#" * (1 << 20))
    assert project.refusal() == "recipe.toml: a recipe may be at most 1 MiB"


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.zeros((4, 3)), "its shape is [4, 3], but that of buffer 'x' is [3, 4]"),
        (np.full((3, 4), 0.5), "element 0 is 0.5, which i32 cannot hold"),
        (np.zeros((3, 4), complex), "is not a plain number"),
        (b"\x93NUMPY\x01\x00\xff\xff{}", "cut short"),
        (b"", "not a .npy file"),
    ],
)
def test_an_array_that_does_not_fit(project, array, words):
    if isinstance(array, bytes):
        (project.folder / "x.npy").write_bytes(array)
    else:
        np.save(project.folder / "x.npy", array)
    buffers = BUFFERS.replace(X, 'x = { type = "i32", shape = [3, 4], file = "x.npy" }')
    project.create(buffers=buffers, signature="float* out, int* x, long n", size=12)
    assert words in project.refusal()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--dim", "m=3"], "did you mean 'n'?"),
        (["--dim", "n=-3"], "cannot be negative"),
        (["--dim", "n"], "expected NAME=VALUE"),
        (["--set", "MOD=3"], "did you mean 'MODE'?"),
        (["--set", "MODE=0.5"], "integer"),
        (["--kernel", "q"], "unknown kernel 'q'"),
        (["--trials", "-1"], "--trials"),
        (["--fraction", "2"], "--fraction"),
        (["--time", "soon"], "--time"),
        (["--target", "3"], "--target"),
        (["--strategy", "best"], "random or exhaustive"),
        (["--store", "no/such/folder.db"], "store no/such/folder.db"),
        (["--frobnicate"], "--frobnicate"),
    ],
)
def test_a_bad_flag(project, flags, words):
    assert words in project.create().refusal(*flags)


@pytest.mark.parametrize(
    ("device", "words"),
    [("cdua", "did you mean 'cuda'?"), ("opencl:99", "no opencl:99"), ("opencl", "has none")],
)
def test_a_device_that_will_not_do(project, device, words):
    result = project.create().run("tune", "recipe.toml", "--device", device)
    assert (result.status, words in result.err) == (2, True)
