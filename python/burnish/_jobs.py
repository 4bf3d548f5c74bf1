"""The command's other jobs. An option means what its flag of that name does."""

from collections.abc import Iterable
from typing import Literal, TypedDict, Unpack

from . import _core
from ._progress import observing
from ._recipe import Recipe, as_recipe
from ._results import BenchResult, Result
from ._values import FilePath, Limits, Names, Time, Values, plain, plain_options


class ProbeOptions(Limits, total=False):
    device: object
    kernels: Names | None
    dimensions: Values | None
    parameters: Values | None
    store: FilePath | None
    adapter_policy: str | None
    seed: int | None
    seeds: int | None
    shapes: int | None
    mutate: bool
    mutants: Names | None
    artifacts: FilePath | None
    output: FilePath | None
    junit: FilePath | None


class BenchOptions(Limits, total=False):
    devices: Names | None
    kernels: Names | None
    dimensions: Values | None
    parameters: Values | None
    threads: int | Iterable[int] | None
    cpu_rows: bool
    device_rows: bool
    store: FilePath | None
    check: bool
    ceilings: bool
    iterations: int | None
    time: Time | None
    cache: str | None
    baseline: FilePath | None
    margin: float | None


class BundleOptions(Limits, total=False):
    store: FilePath
    devices: Names | None
    kernels: Names | None
    dimensions: Values | None
    merge: FilePath | Iterable[FilePath] | None
    max_entries: int | None
    calibrate: int | None
    remeasure: bool
    unverified: bool
    parameters: Values | None
    manifest: FilePath | None
    from_manifests: FilePath | Iterable[FilePath] | None
    oldest_gpu: str | None


class Stored(TypedDict, total=False):
    """Which of a store's problems are meant."""

    store: FilePath
    device: object
    dimensions: Values | None
    problem: int | None


class ExportOptions(Stored, total=False):
    kernels: Names | None
    prefix: str | None
    unverified: bool


class ReportOptions(Stored, total=False):
    ceilings: bool


def devices() -> Result:
    """Lists the `devices`, and says why a backend is `unavailable`."""
    return Result(*_core.devices())


def probe(
    recipe: Recipe | FilePath, *, progress: bool = True, **options: Unpack[ProbeOptions]
) -> Result:
    """Gives one configuration a `verdict`, with evidence.

    Options: device, kernels, dimensions, parameters, store, adapter_policy, seed, seeds, shapes,
    mutate, mutants, artifacts, output, junit, and the limits of `tune`.
    """
    loaded = as_recipe(recipe)
    with observing(progress) as observer:
        return Result(*_core.probe(loaded._core, plain_options(options, ProbeOptions) | observer))


def bench(
    recipe: Recipe | FilePath, *, progress: bool = True, **options: Unpack[BenchOptions]
) -> BenchResult:
    """Times every combination of devices, kernels, dimensions, parameters and threads.

    Other options: cpu_rows, device_rows, store, check, ceilings, iterations, time, cache, baseline,
    margin, and the limits of `tune`.
    """
    loaded = as_recipe(recipe)
    given = plain_options(options, BenchOptions)
    if isinstance(given.get("threads"), int):
        given["threads"] = [given["threads"]]
    with observing(progress) as observer:
        return BenchResult(*_core.bench(loaded._core, given | observer))


def bundle(
    recipes: Recipe | FilePath | list[Recipe] | list[FilePath],
    file: FilePath,
    *,
    progress: bool = True,
    **options: Unpack[BundleOptions],
) -> Result:
    """Packs the winners that the store has for those recipes into a file, which Bundle opens.

    Options: store, devices, kernels, dimensions, merge, max_entries, calibrate, remeasure,
    unverified, parameters, manifest, from_manifests, oldest_gpu, and the limits of `tune`.
    """
    listed = recipes if isinstance(recipes, list | tuple) else [recipes]
    loaded = [as_recipe(recipe) for recipe in listed]
    with observing(progress) as observer:
        given = plain_options(options, BundleOptions) | observer
        return Result(*_core.bundle([recipe._core for recipe in loaded], file, given))


def export(
    file: FilePath,
    format: Literal["t4", "csv", "header"],
    *,
    recipe: Recipe | FilePath | None = None,
    **options: Unpack[ExportOptions],
) -> Result:
    """Writes a stored problem's trials, or its winner as a header.

    Options: store; recipe (or its id), device, dimensions or problem, to choose among several;
    kernels, prefix, unverified.
    """
    given = plain_options(options, ExportOptions) | {"format": format, "recipe": id_or_file(recipe)}
    return Result(*_core.export(file, given))


def report(
    file: FilePath,
    *,
    recipe: Recipe | FilePath | None = None,
    progress: bool = True,
    **options: Unpack[ReportOptions],
) -> Result:
    """Writes a page about the stored results.

    Options: store; recipe (or its id), device, dimensions or problem, to narrow them; ceilings.
    """
    given = plain_options(options, ReportOptions) | {"recipe": id_or_file(recipe)}
    with observing(progress) as observer:
        return Result(*_core.report(file, given | observer))


def id_or_file(recipe: Recipe | FilePath | None) -> object:
    return recipe.check() if isinstance(recipe, Recipe) else plain(recipe)
