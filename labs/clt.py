"""The central limit theorem: means of many draws make a bell, whatever one draw looks like."""

from dataclasses import dataclass

import numpy as np

from bpl_kernel.datasets import DataError, column
from bpl_kernel.widgets import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    Button,
    Choice,
    Frame,
    Lab,
    LabError,
    Panel,
    Slider,
    Use,
    number,
    percent,
)

MEANS, LARGEST = 2000, 100
AVERAGE = "means←mean [2000 n]⍴draws      ⍝ each row is one sample"
STANDARDISE = "se←σ standarderror n ⋄ z←(means-μ)÷se"
TAILS = "[mean(z<¯2) mean(z>2)]"
FROM_DATA = "x.[g.roll(shape⍴≢x)]"
CAUCHY = '(0 1 •distribution "cauchy")'
Z = np.linspace(-4, 4, 121)


@dataclass(frozen=True)
class Source:
    """`draw` is BPL for an array of draws. `data` names a table and its column."""

    axis: str
    draw: str
    edges: tuple[float, float, int]
    height: float
    data: tuple[str, str] | None = None


SOURCES = {
    "rain": Source("rain in mm", FROM_DATA, (0, 30, 31), 0.75, ("weather", "precipitation")),
    "penguins": Source("mass in g", FROM_DATA, (2500, 6500, 21), 0.0008, ("penguins", "body_mass_g")),
    "coin": Source("1 for heads", "1×p>g.roll shape⍴0", (-0.5, 1.5, 3), 1.3),
    "cauchy": Source("x", f"d←{CAUCHY} ⋄ g d.sample shape", (-8, 8, 33), 0.42),
}


class CentralLimit(Lab):
    title = "What shape do many means make?"
    modules = ("stats",)
    controls = (
        Choice(
            "dist",
            "draw from",
            {"rain": "Seattle's rain", "penguins": "penguins' masses", "coin": "a coin", "cauchy": "Cauchy"},
        ),
        Slider("p", "P(heads)", 0.01, 0.99, 0.5, when=("dist", "coin")),
        Slider("n", "sample size n", 1, LARGEST, 5, step=1),
        Button("again", "Draw again"),
    )
    use = Use("σ f n", "one number, the standard deviation of a mean of n draws")

    def start(self) -> None:
        self.again()

    def changed(self, name: str) -> None:
        if name != "n":
            self.reseed()
            self.again()

    def again(self) -> None:
        """Every n reads the same rows, so that the picture moves smoothly."""
        self.source = source = SOURCES[self["dist"]]
        try:
            x = column(*source.data) if source.data else np.zeros(1)
        except DataError as error:
            raise LabError(f"{error} Or open this lab with dist=coin.") from None
        run, p, edges = self.scope.run, self["p"], np.linspace(*source.edges)
        self.draws = self.scope.native(source.draw, x=x, p=p, g=self.stream, shape=[MEANS, LARGEST])
        if source.data:
            self.moments = run("[mean(x) deviation(x)]", x=x)
            self.heights = run("(edges histogram x).density", edges=edges, x=x)
        elif self["dist"] == "coin":
            self.moments, self.heights = run("[p √p×1-p]", p=p), np.array([1 - p, p])
        else:
            self.moments = np.array([np.nan, np.nan])
            self.heights = np.diff(run(f"{CAUCHY}.cdf edges", edges=edges)) / np.diff(edges)

    def frame(self) -> Frame:
        n, (mu, sigma) = self["n"], self.moments
        draws = self.scope.native(",[2000 n]↑draws", draws=self.draws, n=n)
        means = self.run(AVERAGE, draws=draws, n=n)
        if self["dist"] == "cauchy":
            return self.no_bell(means)
        error, z = self.run(STANDARDISE, "se z", means=means, μ=mu, σ=sigma, n=n)
        low, high = self.run(TAILS, z=z)

        panel = Panel(
            "2,000 means, standardised",
            x=(-4, 4),
            y=(0, 0.8),
            xlabel="z: standard errors from μ",
            ylabel="density",
            grows=True,
        )
        self.bars(panel, z, self.edges(mu, error))
        panel.line(Z, self.bell(1), INK, width=1.3, label="N(0, 1)")
        if (yours := self.yours(error, σ=sigma, n=n)) is not None and 0 < yours < np.inf:
            bell = self.bell(float(yours) / error).clip(0, panel.y[1])
            panel.line(Z, bell, PURPLE, style="--", label="your bell")

        formulas = [
            rf"z = \frac{{mean − μ}}{{σ/√n}}, with μ = {number(mu, 2)} and "
            rf"\frac{{σ}}{{√n}} = \frac{{{number(sigma, 2)}}}{{√{n}}} = {number(error, 2)}"
        ]
        description = (
            f"Of 2,000 means with n = {n}, {percent(low, 1)} are more than two standard errors "
            f"below μ, and {percent(high, 1)} are more than two above. A bell has 2.3% on each side."
        )
        return Frame([self.one_draw(means), panel], formulas, description)

    def bell(self, width: float) -> np.ndarray:
        return np.asarray(self.scope.run('([0 s] •distribution "normal").density z', s=width, z=Z))

    def edges(self, mu: float, error: float) -> np.ndarray:
        """A coin's means are multiples of 1/n, so each of its bins holds equally many of those."""
        if self["dist"] != "coin":
            return np.linspace(-4, 4, 33)
        n = self["n"]
        each = max(1, round(0.25 * error * n))
        return np.asarray(((np.arange(0, n + each + 1, each) - 0.5) / n - mu) / error)

    def bars(self, panel: Panel, values: np.ndarray, edges: np.ndarray) -> None:
        found = self.scope.run("edges histogram x", edges=edges, x=values)
        panel.bars(found["x"], found["density"], BLUE, width=edges[1] - edges[0], label="means")

    def one_draw(self, means: np.ndarray) -> Panel:
        source, edges = self.source, np.linspace(*self.source.edges)
        is_coin = self["dist"] == "coin"
        panel = Panel(
            "One draw",
            x=(edges[0], edges[-1]),
            y=(-0.1 * source.height, source.height),
            xlabel=source.axis,
            xticks={0: "0", 0.5: "0.5", 1: "1"} if is_coin else None,
            yticks={},
        )
        width = 0.2 if is_coin else edges[1] - edges[0]
        panel.bars(
            (edges[1:] + edges[:-1]) / 2, self.heights, GREY, width=width, shade=0.35, label="one draw"
        )
        below = np.full(60, -0.05 * source.height)
        panel.dots(means[:60], below, ORANGE, marker="|", size=9, label="60 of the means")
        return panel

    def no_bell(self, means: np.ndarray) -> Frame:
        edges = np.linspace(*self.source.edges)
        panel = Panel("2,000 means", x=(-8, 8), y=(0, self.source.height), xlabel="mean", ylabel="density")
        self.bars(panel, means, edges)
        panel.line(2 * Z, self.scope.run(f"{CAUCHY}.density x", x=2 * Z), INK, width=1.3, label="one draw")
        self.yours(self.scope.run("3 standarderror n", n=self["n"]), σ=3, n=self["n"])
        low, high = self.run("0.5 central means", means=means)
        description = (
            f"The middle half of 2,000 means with n = {self['n']} lies from {number(low, 2)} to "
            f"{number(high, 2)}. For single draws it lies from −1 to 1, so averaging has gained nothing."
        )
        formulas = ["μ and σ do not exist, so the theorem does not apply"]
        return Frame([self.one_draw(means), panel], formulas, description)
