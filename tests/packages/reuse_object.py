"""A compiler launcher for pip's build of a clone. It runs in that build's folder.

Where the checkout's build has run the same command on the same bytes, it copies the object.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from outsider import BUILD, ROOT, cmake_setting


def essence(command):
    """Less what cannot change the object."""
    return re.sub(r" -Werror\b(?!=)| -MD -MT \S+ -MF \S+", "", shlex.join(command))


def inputs_of(target):
    listing = subprocess.check_output(["ninja", "-n", "-C", BUILD, "-t", "deps", target], text=True)
    files = re.findall(r"^    (.+)$", listing, re.MULTILINE) if "(VALID)" in listing else []
    # The compiler does not list what is inside a precompiled header.
    return files and [BUILD / file for file in files] + [ROOT / "cmake/precompiled.hpp"]


def is_built(command, target):
    clone = cmake_setting(Path.cwd(), "CMAKE_HOME_DIRECTORY")

    def in_clone(text):
        return text.replace(str(BUILD), os.getcwd()).replace(str(ROOT), clone)

    def is_unchanged(file):
        twin = Path(in_clone(str(file)))
        return file.stat().st_mtime <= (BUILD / target).stat().st_mtime and (
            twin == file or in_clone(file.read_text()) == twin.read_text()
        )

    entries = json.loads((BUILD / "compile_commands.json").read_text())
    if not any(
        essence(map(in_clone, shlex.split(entry["command"]))) == essence(command)
        for entry in entries
        if target in entry["command"]
    ):
        return False
    inputs = inputs_of(target)
    return bool(inputs) and all(map(is_unchanged, inputs))


def main(command):
    target = command[command.index("-o") + 1]
    try:
        if target.endswith(".o") and is_built(command, target):
            shutil.copyfile(BUILD / target, target)
            return
    except (OSError, subprocess.CalledProcessError):
        pass  # One side lacks a file.
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
