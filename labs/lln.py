"""The law of large numbers: a running mean settles on the expectation, if there is one."""

from dataclasses import dataclass

import numpy as np

from bpl_kernel.widgets import (
    BLUE,
    INK,
    ORANGE,
    PURPLE,
    Button,
    Choice,
    Frame,
    Lab,
    Panel,
    Play,
    Slider,
    Use,
    number,
    read_count,
)

MOST_AT_OPENING = 10**7
BATCH = 100_000
KEPT = 1000
# The running mean is kept only at these counts, so a frame costs the same after any number of draws.
CHECKPOINTS = np.unique(np.logspace(0, 10, 801).round().astype(np.int64))
# The other runs of the fan stop at PLAYED draws, as the animation does, and are kept at fewer counts.
PLAYED, MOST_RUNS = 10_000, 40
FAN_POINTS = np.unique(np.logspace(0, 4, 33).round().astype(np.int64))
FAINT = "#9a9a9a"
POWERS = ["1", "10", "100", "1,000", "10⁴", "10⁵", "10⁶", "10⁷", "10⁸", "10⁹", "10¹⁰"]


@dataclass(frozen=True)
class Source:
    """A distribution in BPL: `n` draws from the stream `g`, [E[X] Var(X)], and the mass or density at x."""

    name: str
    draw: str
    moments: str
    truth: str
    span: tuple[float, float]
    height: float
    outcomes: int = 0

    @property
    def edges(self) -> np.ndarray:
        return np.linspace(*self.span, (self.outcomes or 40) + 1)


def continuous(name: str, law: str, moments: str, span: tuple[float, float], height: float) -> Source:
    return Source(name, f"d←{law} ⋄ x←g d.sample n", moments, f"d←{law} ⋄ d.density x", span, height)


SOURCES = {
    "die": Source(
        "a fair die",
        "x←1+g.roll n⍴6",
        "p←6⍴1r6 ⋄ 1×[p expect 1↦6 ; p variance 1↦6]",
        "6⍴1÷6",
        (0.5, 6.5),
        0.26,
        outcomes=6,
    ),
    "bernoulli": Source(
        "Bernoulli({p})",
        'd←p •distribution "bernoulli" ⋄ x←g d.sample n',
        "[[1-p p] expect 0 1 ; [1-p p] variance 0 1]",
        "[1-p p]",
        (-0.5, 1.5),
        1.05,
        outcomes=2,
    ),
    "normal": continuous(
        "N(μ, σ²) = N({μ}, {variance})", '[μ σ] •distribution "normal"', "[μ σ²]", (-8, 8), 0.5
    ),
    "uniform": continuous("Uniform(0, 1)", '0 1 •distribution "uniform"', "[1÷2 ; 1÷12]", (-0.5, 1.5), 2),
    "cauchy": continuous("Cauchy(0, 1)", '0 1 •distribution "cauchy"', "[$n $n]", (-8, 8), 0.5),
}
SUMS = "sums←total + +\\x      ⍝ carried on from the earlier draws"
TALLY = """\
["total":¯1⌷sums "means":([at-1ₓ+count]⌷sums)÷at "bins":(1+≢edges)↑⍸⁻¹edges⍸1×x "first":keep↑1×x]"""

FAN = """\
sums←totals + +\\[≢totals ; n÷≢totals]⍴1×x
["totals":⊢/sums "means":([at-1ₓ+count]⌷⍉sums)÷at]"""


class LargeNumbers(Lab):
    title = "Where does the average of many draws go?"
    modules = ("chance",)
    controls = (
        Choice(
            "dist",
            "distribution",
            {
                "die": "die",
                "bernoulli": "Bernoulli(p)",
                "normal": "normal",
                "uniform": "uniform",
                "cauchy": "Cauchy",
            },
        ),
        Slider("runs", "runs", 1, MOST_RUNS, 1, step=1),
        Slider("p", "p", 0, 1, 0.3, when=("dist", "bernoulli")),
        Slider("mu", "mean μ", -3, 3, 0, step=0.1, when=("dist", "normal")),
        Slider("sigma", "deviation σ", 0.5, 3, 1, step=0.1, when=("dist", "normal")),
        Play("arrive", "Play"),
        Button("draw_1", "Draw 1"),
        Button("draw_10", "Draw 10"),
        Button("draw_1000", "Draw 1,000"),
        Button("reset", "Reset"),
    )
    extra_options = ("n",)
    use = Use("f x", "one number, the mean of the list x", across=("dist",))

    def start(self) -> None:
        self.reset()
        self.draw(read_count("n", self.options.get("n", "100"), MOST_AT_OPENING))

    def changed(self, name: str) -> None:
        """Replay the same chances under the new distribution, so that the picture moves smoothly."""
        again = min(self.count, KEPT)
        self.reseed()
        self.reset()
        self.draw(again)

    def reseed(self) -> None:
        """The fan has a stream of its own, so that adding runs leaves the first as it was."""
        super().reseed()
        self.fan_stream = self.scope.native("•rand seed", seed=self.seed + 10**15)

    def reset(self) -> None:
        self.source = SOURCES[self["dist"]]
        self.count, self.total = 0, 0.0
        self.means, self.first = np.empty(0), np.empty(0)
        self.bins = np.zeros(len(self.source.edges) + 1)
        self.totals, self.fan = np.zeros(self["runs"] - 1), np.empty((0, self["runs"] - 1))

    def arrive(self) -> bool:
        """One draw at a time at first, and then faster, so that the mean crosses the log axis steadily."""
        if self.count >= PLAYED:
            self.reset()
        self.draw(min(max(1, self.count // 12), PLAYED - self.count))
        return self.count < PLAYED

    def draw_1(self) -> None:
        self.draw(1)

    def draw_10(self) -> None:
        self.draw(10)

    def draw_1000(self) -> None:
        self.draw(1000)

    def parameters(self) -> dict[str, float]:
        return {"p": self["p"], "μ": self["mu"], "σ": self["sigma"]}

    def draw(self, wanted: int) -> None:
        if len(self.totals) and (n := min(wanted, PLAYED - self.count)) > 0:
            others = self.scope.run(
                f"{self.source.draw}\n{FAN}",
                **self.parameters(),
                g=self.fan_stream,
                n=n * len(self.totals),
                totals=self.totals,
                count=self.count,
                at=between(FAN_POINTS, self.count, self.count + n),
            )
            self.totals = others["totals"]
            self.fan = np.r_[self.fan, np.reshape(others["means"], (-1, len(self.totals)))]
        for done in range(0, wanted, BATCH):
            n = min(BATCH, wanted - done)
            tally = self.scope.run(
                f"{self.source.draw}\n{SUMS}\n{TALLY}",
                **self.parameters(),
                g=self.stream,
                n=n,
                total=self.total,
                count=self.count,
                at=between(CHECKPOINTS, self.count, self.count + n),
                edges=self.source.edges,
                keep=min(n, KEPT - len(self.first)),
            )
            self.count, self.total = self.count + n, tally["total"]
            self.means, self.first = np.r_[self.means, tally["means"]], np.r_[self.first, tally["first"]]
            self.bins += tally["bins"]

    def frame(self) -> Frame:
        self.quote(self.source.draw)
        self.quote(SUMS)
        expectation, variance = self.run(f"{self.source.moments}      ⍝ E[X] and σ²", **self.parameters())
        mean, error = self.run(
            "[total÷count √variance÷count]      ⍝ the mean, and σ/√n",
            total=self.total,
            count=max(self.count, 1),
            variance=variance,
        )
        shown = {name: number(value) for name, value in self.parameters().items()}
        name = self.source.name.format(**shown, variance=number(variance))
        panels = [self.trace(mean, expectation, variance), self.histogram()]

        average = r"mean = \frac{x_{1} + … + x_{n}}{n}"
        if self.count:
            average += rf" = \frac{{{number(self.total, 3)}}}{{{self.count:,}}} = {number(mean)}"
        draws = f"After {self.count:,} draw{'s' * (self.count != 1)} from {name}, the mean is {number(mean)}"
        if np.isnan(expectation):
            truth = "E[X] does not exist"
            draws += (
                ". Its tails are so heavy that one draw can outweigh all before it: the mean never settles."
            )
        else:
            truth = f"E[X] = {number(expectation)}, σ² = {number(variance)}"
            truth += rf", \frac{{σ}}{{√n}} = {number(error)}" if self.count else ""
            draws += f", which is {number(abs(mean - expectation))} from the expectation."
            if len(self.totals) and 0 < self.count <= PLAYED:
                ends = np.r_[self.totals / self.count, mean]
                near = np.count_nonzero(abs(ends - expectation) <= error)
                draws += f" Of the {len(ends)} runs, {near} {'is' if near == 1 else 'are'} inside the band."
        if len(self.totals) and self.count > PLAYED:
            draws += f" The other runs stop at {PLAYED:,} draws."
        if outside := int(self.bins[0] + self.bins[-1]):
            draws += f" Draws beyond the histogram's edges: {outside:,}."
        return Frame(panels, [average, truth], draws if self.count else f"Nothing is drawn yet from {name}.")

    def trace(self, mean: float, expectation: float, variance: float) -> Panel:
        decades = max(3, len(str(max(self.count, 2) - 1)))
        counts, means = CHECKPOINTS[: len(self.means)], self.means
        low, high = {"normal": (-6, 6), "uniform": (0, 1), "bernoulli": (-0.05, 1.05)}.get(
            self["dist"], self.source.span
        )
        panel = Panel(
            "The running mean",
            x=(0.9, 1.2 * 10**decades),
            y=(low, high),
            xlabel="number of draws, n",
            logx=True,
            grows=True,
            xticks={10**k: POWERS[k] for k in range(decades + 1)},
        )
        if len(self.totals):
            # A gap after each run lets one line draw them all. Cauchy's wildest are held at the edge.
            last = min(self.count, PLAYED)
            xs = np.r_[FAN_POINTS[: len(self.fan)], last or np.nan, np.nan]
            ys = np.vstack([self.fan, self.totals / (last or np.nan), self.totals * np.nan]).T
            ys = ys.clip(low, high) if np.isnan(expectation) else ys
            panel.line(np.tile(xs, len(ys)), ys.ravel(), FAINT, width=0.5, label="other runs")
        panel.line(
            np.r_[counts, self.count][: self.count], np.r_[means, mean][: self.count], label="mean so far"
        )
        if not np.isnan(expectation):
            n = np.logspace(0, decades, 60)
            error = self.scope.run("√variance÷n", variance=variance, n=n)
            panel.line([1, 10**decades], [expectation] * 2, INK, style="--", width=1.2, label="E[X]")
            band = np.array([expectation - error, expectation + error])
            # A mean of coin tosses cannot leave the range from 0 to 1.
            below, above = band.clip(0, 1) if self["dist"] == "bernoulli" else band
            panel.band(n, below, above, ORANGE, label="E[X] ± σ/√n")
        if self.count:
            panel.dots(self.count, mean)
        if self.student:
            at = np.unique(np.geomspace(1, max(1, len(self.first)), 12).round().astype(int))[: self.count]
            # With nothing drawn there is still something to try.
            lists = [self.first[:k] for k in at] or [np.array([1.0, 2.0, 6.0])]
            results = [self.yours(self.scope.run("mean x", x=x), x=x) for x in lists]
            yours = [np.nan if result is None else float(result) for result in results][: len(at)]
            panel.dots(at, yours, PURPLE, marker="x", size=7, label=self.student.name)
        return panel

    def histogram(self) -> Panel:
        source, edges = self.source, self.source.edges
        centres, width = (edges[:-1] + edges[1:]) / 2, edges[1] - edges[0]
        heights = self.scope.run("bins÷width×1⌈n", bins=self.bins[1:-1], width=width, n=self.count)
        x = centres if source.outcomes else np.linspace(*source.span, 321)
        truth = self.scope.run(source.truth, x=x, **self.parameters())
        panel = Panel(
            "The draws so far",
            x=source.span,
            y=(0, source.height),
            grows=True,
            xlabel="x",
            ylabel="probability" if source.outcomes else "density",
            xticks={x: f"{x:g}" for x in centres} if source.outcomes else None,
        )
        panel.bars(centres, heights, BLUE, width=width * (0.7 if source.outcomes else 1), label="observed")
        if source.outcomes:
            panel.dots(x, truth, INK, marker="D", label="true probability")
        else:
            panel.line(x, truth, INK, width=1.3, label="true density")
        if self["dist"] == "normal":
            panel.text(
                7.8,
                0.95 * panel.y[1],
                f"μ = {number(self['mu'])}, σ² = {number(self['sigma'] ** 2)}",
                align="right",
            )
        return panel


def between(counts: np.ndarray, after: int, last: int) -> np.ndarray:
    return counts[(after < counts) & (counts <= last)]
