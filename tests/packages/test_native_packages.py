"""The install tree, the tarball and the .deb, all from what is in the build folder."""

import re
import shlex
import shutil
from pathlib import Path

import prefixes
import pytest
from outsider import BUILD, ROOT, VERSION, Outsider

CONSUMER = Path(__file__).parent / "consumer"
CONVOLUTION = "share/burnish/examples/convolution/convolution.toml"
SHARPENED = "100 100 0 255 200 200\n"
BLURRED = "The last pixel is 335.0\n"


@pytest.fixture(scope="module")
def packager(tmp_path_factory):
    # Installing and packing both overwrite this, and it is how a real install is removed.
    manifest = BUILD / "install_manifest.txt"
    before = manifest.read_bytes() if manifest.exists() else None
    yield Outsider(tmp_path_factory.mktemp("packager"))
    manifest.unlink(missing_ok=True)
    if before is not None:
        manifest.write_bytes(before)


@pytest.fixture(scope="module")
def tarball(packager):
    return prefixes.pack(packager, "TGZ", f"burnish-{VERSION}-linux-*.tar.gz")


@pytest.fixture(scope="module")
def deb(packager):
    return prefixes.pack(packager, "DEB", f"burnish_{VERSION}_*.deb")


@pytest.fixture(scope="module", params=["install", "tarball", "deb"])
def prefix(request, packager):
    if request.param == "install":
        installation = prefixes.moved_install(packager)
    elif request.param == "tarball":
        installation = prefixes.unpacked_tarball(packager, request.getfixturevalue("tarball"))
    else:
        installation = prefixes.installed_deb(packager, request.getfixturevalue("deb"))
    with installation as folder:
        yield folder


@pytest.fixture(scope="module")
def libraries(prefix):
    (library,) = [*prefix.glob("lib*/libburnish.so.0"), *prefix.glob("lib/*/libburnish.so.0")]
    return library.parent


@pytest.fixture(scope="module")
def bundle(prefix, tmp_path_factory):
    outsider = Outsider(tmp_path_factory.mktemp("main_job"))
    return outsider.do_the_main_job(prefix / "bin/burnish", prefix / CONVOLUTION)


@pytest.fixture
def outsider(tmp_path):
    return Outsider(tmp_path)


def build_with_cmake(outsider, prefix, project, *settings):
    shutil.copytree(project, outsider.folder / "project")
    outsider.run("cmake", "-GNinja", "-Sproject", "-Bb", f"-DCMAKE_PREFIX_PATH={prefix}", *settings)
    outsider.run("cmake", "--build", "b")


def pkg_config_flags(outsider, libraries, name):
    def ask(*question):
        found = {"PKG_CONFIG_PATH": libraries / "pkgconfig"}
        return shlex.split(outsider.run("pkg-config", *question, name, **found))

    assert ask("--modversion") == [VERSION]
    # In /usr, the loader needs no help.
    search = [] if libraries.is_relative_to("/usr") else [f"-Wl,-rpath,{libraries}"]
    return ask("--cflags", "--libs") + search


def loaded_library(outsider, program):
    (library,) = re.findall(r"libburnish\S* => (.*) \(0x", outsider.run("ldd", program))
    return Path(library).resolve()


def test_the_command_does_the_main_job(outsider, prefix, bundle):
    assert "simd" in outsider.run(prefix / "bin/burnish", "explain", bundle, "--device=cpu")


def test_the_command_has_its_templates(outsider, prefix):
    outsider.tune_the_template(prefix / "bin/burnish")


def test_nothing_leads_back_to_the_checkout(outsider, prefix, libraries):
    binaries = [prefix / "bin/burnish", *libraries.glob("libburnish*.so.*")]
    searched = sorted(outsider.library_search_paths(binary) for binary in binaries)
    assert searched == [[], [], [], ["$ORIGIN"]]
    descriptions = [*libraries.glob("cmake/burnish/*"), *libraries.glob("pkgconfig/burnish*")]
    assert len(descriptions) == 8
    assert [file for file in descriptions if str(ROOT) in file.read_text()] == []


def test_c_through_find_package(outsider, prefix, libraries, bundle):
    example = prefix / "share/burnish/examples/application"
    build_with_cmake(outsider, prefix, example, f"-DBUNDLE={bundle}")
    assert loaded_library(outsider, "b/blur") == libraries / "libburnish_rt.so.1"
    assert outsider.run("b/blur", "333", "17").endswith(BLURRED)


def test_c_through_pkg_config(outsider, prefix, libraries, bundle):
    numbers = ", ".join(map(str, bundle.read_bytes()))
    (outsider.folder / "kernels.h").write_text(
        f"_Alignas(64) const unsigned char kernels[] = {{{numbers}}};\n"
        "const size_t kernels_size = sizeof kernels;\n"
    )
    source = prefix / "share/burnish/examples/application/blur.c"
    outsider.run("cc", "-I.", source, *pkg_config_flags(outsider, libraries, "burnish-rt"))
    assert loaded_library(outsider, "a.out") == libraries / "libburnish_rt.so.1"
    assert outsider.run("./a.out", "333", "17").endswith(BLURRED)


def test_an_operator_through_find_package(outsider, prefix):
    build_with_cmake(outsider, prefix, prefix / "share/burnish/examples/operators")
    assert outsider.run("b/sharpen") == SHARPENED


def test_an_operator_through_pkg_config(outsider, prefix, libraries):
    source = prefix / "share/burnish/examples/operators/sharpen.c"
    outsider.run("cc", source, *pkg_config_flags(outsider, libraries, "burnish-ops"))
    assert outsider.run("./a.out") == SHARPENED


def check_the_cpp_consumer(outsider, prefix, libraries, program):
    assert loaded_library(outsider, program) == libraries / "libburnish.so.0"
    assert outsider.run(program, prefix / CONVOLUTION) == f"{VERSION}: ok, 49\n"
    assert "convolution.v1" in (outsider.folder / "report.html").read_text()


def test_cpp_through_find_package(outsider, prefix, libraries):
    build_with_cmake(outsider, prefix, CONSUMER)
    assert VERSION in (outsider.folder / "b/version.txt").read_text()
    check_the_cpp_consumer(outsider, prefix, libraries, "b/main_job")


def test_cpp_through_pkg_config(outsider, prefix, libraries):
    source = shutil.copy(CONSUMER / "main_job.cpp", outsider.folder)
    outsider.run("c++", "-std=c++20", source, *pkg_config_flags(outsider, libraries, "burnish"))
    check_the_cpp_consumer(outsider, prefix, libraries, "./a.out")

    # Away from its command, the library must not find another: the build's, or one on PATH.
    alone = outsider.folder / "apart/from/command"
    alone.mkdir(parents=True)
    library = shutil.copy(libraries / "libburnish.so.0", alone)
    refusal = outsider.attempt("./a.out", prefix / CONVOLUTION, LD_PRELOAD=library)
    assert "libburnish needs its command" in refusal.stderr


def test_anyone_may_read_what_is_packed(outsider, tarball, deb):
    listing = outsider.run("tar", "-tvf", tarball) + outsider.run("dpkg-deb", "--contents", deb)
    modes = {line.split()[0] for line in listing.splitlines()}
    assert modes == {"drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx"}


def test_the_tarball_is_stripped_and_holds_no_wheel(outsider, tarball):
    with prefixes.unpacked_tarball(outsider, tarball) as folder:
        folders = {path.name.removesuffix("64") for path in folder.iterdir()}
        assert folders == {"bin", "include", "lib", "share"}
        assert (folder / "share/burnish/docs/install.md").is_file()
        assert ".symtab" not in outsider.run("readelf", "--sections", folder / "bin/burnish")


def test_the_deb_is_stripped_and_says_what_it_needs(outsider, deb):
    outsider.run("dpkg-deb", "--raw-extract", deb, "root")
    root = outsider.folder / "root"
    assert {path.name for path in root.iterdir()} == {"DEBIAN", "usr"}
    assert (root / "DEBIAN/triggers").read_text() == "activate-noawait ldconfig\n"
    depends = outsider.run("dpkg-deb", "--field", deb, "Depends")
    for library in ("libc6", "libstdc++6", "libsqlite3-0", "libssl3", "zlib1g"):
        assert library in depends
    assert outsider.run("dpkg-deb", "--field", deb, "Recommends") == "g++\n"
    binaries = [root / "usr/bin/burnish", *root.rglob("libburnish*.so.*")]
    sections = [outsider.run("readelf", "--sections", binary) for binary in binaries]
    assert [".symtab" in listing for listing in sections] == [False] * 4
