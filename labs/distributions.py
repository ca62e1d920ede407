"""Masses and densities: a probability as a shaded part, and samples beside the truth."""

from typing import Any

import numpy as np

from bpl_kernel.widgets import BLUE, INK, ORANGE, Button, Choice, Frame, Lab, Panel, Slider, number

LAWS = {
    "normal": 'd←[μ σ] •distribution "normal"',
    "uniform": 'd←[0 width] •distribution "uniform"',
    "coins": 'd←[tosses p] •distribution "binomial"      ⍝ the number of heads',
}
AREA = """\
dx←(to-from)÷2000 ⋄ x←from+dx×0.5+⍳2000      ⍝ thin strips, across the shaded part
+/dx×d.density(x)"""
MASS = "x←0↦tosses\n+/((a≤x)∧x≤b)×d.density(x)      ⍝ here, density gives the masses"
SHARE = "mean (a≤samples)∧samples≤b"
REACH, MOST = 5, 5000
EDGES = np.linspace(-REACH, REACH, 41)
SHADED: dict[str, Any] = {"colour": ORANGE, "shade": 0.6, "label": "from a to b"}
PLAIN: dict[str, Any] = {"colour": BLUE, "shade": 0.12, "label": "the rest"}


class Distributions(Lab):
    title = "Where is the probability: in the height, or in the area?"
    modules = ("chance",)
    controls = (
        Choice(
            "dist", "distribution", {"normal": "normal", "uniform": "uniform", "coins": "heads in tosses"}
        ),
        Slider("n", "samples", 1, MOST, 200, step=1),
        Slider("a", "shade from a", -REACH, REACH, 0, step=0.05),
        Slider("b", "shade to b", -REACH, REACH, 2, step=0.05),
        Slider("mu", "mean μ", -2, 2, 0, step=0.1, when=("dist", "normal")),
        Slider("sigma", "deviation σ", 0.2, 2, 1, step=0.05, when=("dist", "normal")),
        Slider("width", "width", 0.5, 4, 3, step=0.25, when=("dist", "uniform")),
        Slider("tosses", "tosses", 1, 4, 4, step=1, when=("dist", "coins")),
        Slider("p", "P(heads)", 0, 1, 0.5, when=("dist", "coins")),
        Button("resample", "New samples"),
    )

    def start(self) -> None:
        self.resample()

    def resample(self) -> None:
        """The same chances serve every setting, so that the samples move smoothly with the distribution."""
        self.chances = self.scope.run("g.roll n⍴0", g=self.stream, n=MOST)

    def frame(self) -> Frame:
        a, b, kind = self["a"], self["b"], self["dist"]
        given = {name: self[name] for name in ("width", "tosses", "p")}
        self.quote(LAWS[kind])
        d = self.scope.native(f"{LAWS[kind]}\nd", μ=self["mu"], σ=self["sigma"], **given)
        samples = self.scope.run("1×d.quantile(u)", d=d, u=self.chances[: self["n"]])
        panels, working, words = (self.masses if kind == "coins" else self.density)(d, samples)
        share = self.run(SHARE, a=a, b=b, samples=samples)
        inside = f"{round(share * len(samples)):,}"
        formulas = [
            f"P({number(a)} ≤ X ≤ {number(b)}) = {working}",
            rf"share of the samples in that range = \frac{{{inside}}}{{{len(samples):,}}} = {number(share)}",
        ]
        if a > b:
            words += " Nothing is shaded, because a is greater than b."
        return Frame(panels, formulas, words)

    def masses(self, d: Any, samples: np.ndarray) -> tuple[list[Panel], str, str]:
        a, b, tosses = self["a"], self["b"], self["tosses"]
        total = self.run(MASS, d=d, a=a, b=b, tosses=tosses)
        x = np.arange(tosses + 1)
        p, shaded = self.scope.run("d.density(x)", d=d, x=x), (a <= x) & (x <= b)
        axes: dict[str, Any] = {"x": (-0.6, 4.6), "y": (0, 0.55), "xlabel": "x, the number of heads"}
        axes |= {"ylabel": "probability", "xticks": {k: str(k) for k in x}, "grows": True}
        truth = Panel("Masses: add the heights", **axes)
        bars(truth, x, p, shaded, 0.5)
        drawn = Panel("The samples", **axes)
        bars(drawn, x, np.bincount(samples.astype(int), minlength=len(x)) / len(samples), shaded, 0.5)
        drawn.dots(x, p, INK, marker="D", label="p(x)")
        truth.y = drawn.y
        terms = " + ".join(f"p({k})" for k in x[shaded])
        words = (
            f"X counts the heads in {tosses} toss{'es' * (tosses > 1)}. Its masses are "
            f"{', '.join(map(number, p))}. Each is a probability, and they sum to one."
        )
        return [truth, drawn], f"{terms} = " * bool(terms) + number(total), words

    def density(self, d: Any, samples: np.ndarray) -> tuple[list[Panel], str, str]:
        a, b = self["a"], self["b"]
        if self["dist"] == "uniform":
            low, high, name = 0, self["width"], f"U(0, {number(self['width'])})"
            x = np.array([-REACH, -1e-9, 0, high, high + 1e-9, REACH])
        else:
            low, high, name = -REACH, REACH, f"N({number(self['mu'])}, {number(self['sigma'] ** 2)})"
            x = np.linspace(low, high, 401)
        start = max(a, low)
        end = max(start, min(b, high))
        area = self.run(AREA, d=d, **{"from": start, "to": end})
        under = np.linspace(start, end, 121)
        p, shaded = (self.scope.run("d.density(x)", d=d, x=each) for each in (x, under))

        axes: dict[str, Any] = {"x": (-REACH, REACH), "y": (0, 0.7), "xlabel": "x", "ylabel": "density"}
        truth = Panel("A density: take the area", grows=True, **axes)
        truth.band(under, 0, shaded, ORANGE, label="from a to b")
        truth.segments([((at, 0), (at, shaded[i])) for i, at in ((0, start), (-1, end)) if a <= b], ORANGE)
        truth.line(x, p, INK, width=1.3, label="p(x)")
        drawn = Panel("The samples", grows=True, **axes)
        width, inside = EDGES[1] - EDGES[0], (a <= samples) & (samples <= b)
        # A bin that a or b cuts has samples of both kinds, so the two are stacked.
        within, outside = (
            np.histogram(samples[w], EDGES)[0] / (width * len(samples)) for w in (inside, ~inside)
        )
        for floor, heights, style in ((0, within, SHADED), (within, outside, PLAIN)):
            drawn.boxes(np.column_stack(np.broadcast_arrays(EDGES[:-1], floor, width, heights)), **style)
        drawn.line(x, p, INK, width=1.3, label="p(x)")
        truth.y = drawn.y
        words = (
            f"X is drawn from {name}. The density's greatest height is {number(p.max(), 2)}, and its whole "
            f"area is 1. The shaded area is {number(area)}."
        )
        return [truth, drawn], "∫_{a}^{b} p(x) dx = " * (a <= b) + number(area), words


def bars(panel: Panel, x: np.ndarray, heights: np.ndarray, shaded: np.ndarray, width: float) -> None:
    panel.bars(x[shaded], heights[shaded], width=width, **SHADED)
    panel.bars(x[~shaded], heights[~shaded], width=width, **PLAIN)
