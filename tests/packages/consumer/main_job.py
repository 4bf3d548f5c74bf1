"""Tunes, bundles and reports on the convolution, and then launches the bundle."""

import sys

import numpy as np

import burnish

recipe = sys.argv[1]
shape = {"width": 100, "height": 50, "filter": 7}
best = burnish.tune(recipe, trials=2, device="cpu", dimensions=shape).best
burnish.bundle(recipe, "convolution.bundle")
burnish.report("report.html", ceilings=False)

weights = np.ones((7, 7), "f4")
image = np.ones((56, 106), "f4")
out = np.zeros((50, 100), "f4")
stage = burnish.Bundle("convolution.bundle").prepare(
    shape, fixed={"weights": weights}, alignment=16
)
stage(image, out)
assert np.allclose(burnish.ops.conv2d(image, weights), out)
print(f"{burnish.__version__}: {best['outcome']}, {out[-1, -1]:g}")
