"""What "95% confident" means: an interval from each of many samples, and how many catch the truth."""

import numpy as np

from bpl_kernel.datasets import DataError, column
from bpl_kernel.widgets import (
    BLUE,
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

SAMPLES, LARGEST, KEPT = 100, 100, 10_000
POPULATIONS = {
    "penguins": (("penguins", "body_mass_g"), "mean mass in g", (3000, 5400)),
    "rain": (("weather", "precipitation"), "mean rain in mm", (-4, 14)),
}
TAKE = "x←[100 n]⍴draws      ⍝ each row is one sample"
METHODS = {
    "formula": "ends←level normalinterval x",
    "bootstrap": """\
times←{+/(⍳n)=⊗⍵}⍤1 g.roll [400 n]⍴n      ⍝ how often each of 400 resamples picks each item
ends←{level central ⍵}⍤1 (x+.×⍉times)÷n""",
}
CATCH = """\
low←ends.[: 0] ⋄ high←ends.[: 1]      ⍝ the two columns of ends; the colon means every row
caught←(low≤μ)∧μ≤high"""
# Fair methods differ on small samples: Student's 99% interval from ten draws is a third wider than ours.
WIDTHS = (0.8, 1.4)


class Intervals(Lab):
    title = "How often does an interval catch the truth?"
    modules = ("stats",)
    controls = (
        Choice("dist", "draw from", {"penguins": "penguins' masses", "rain": "Seattle's rain"}),
        Choice("method", "method", {"formula": "mean ± z standard errors", "bootstrap": "bootstrap"}),
        Slider("n", "sample size n", 10, LARGEST, 30, step=1),
        Slider("level", "level", 0.5, 0.99, 0.95),
        Button("more", "100 more samples"),
    )
    use = Use("level f x", "a list of 2, the low and high ends of an interval for the mean")

    def start(self) -> None:
        self.changed("dist")

    def changed(self, name: str) -> None:
        self.earlier = self.caught = np.empty(0, bool)
        if name == "dist":
            try:
                self.population = column(*POPULATIONS[self["dist"]][0])
            except DataError as error:
                raise LabError(str(error)) from None
            self.truth = self.scope.run("mean x", x=self.population)
            self.draw()

    def draw(self) -> None:
        code, shape = "x.[g.roll(shape⍴≢x)]", [SAMPLES, LARGEST]
        self.draws = self.scope.native(code, x=self.population, g=self.stream, shape=shape)
        self.resampling = int(self.scope.run("g.roll 1000000000", g=self.stream))

    def more(self) -> None:
        self.earlier = np.r_[self.earlier, self.caught][SAMPLES - KEPT :]
        self.caught = np.empty(0, bool)
        self.draw()

    def frame(self) -> Frame:
        n, level = self["n"], self["level"]
        # Every n reads the same rows, so that the picture moves smoothly.
        draws = self.scope.native(",[100 n]↑draws", draws=self.draws, n=n)
        x = self.run(TAKE, draws=draws, n=n)
        stream = self.scope.native("•rand seed", seed=self.resampling)
        whose, colour = "your", PURPLE
        if (ends := self.students(x, level)) is None:
            ends = self.run(METHODS[self["method"]], x=x, n=n, level=level, g=stream)
            whose, colour = "the", BLUE
        self.caught = self.run(CATCH, ends=ends, μ=self.truth).astype(bool)
        every = np.r_[self.earlier, self.caught]

        hits, width = int(every.sum()), float(np.diff(ends).mean())
        formulas = [
            rf"coverage = \frac{{intervals that hold μ}}{{intervals}} = "
            rf"\frac{{{hits:,}}}{{{len(every):,}}} = {percent(hits / len(every), 1)}"
        ]
        description = (
            f"Each line is {whose} {percent(level, 0)} interval from a new sample of {n}. Of these 100, "
            f"{int(self.caught.sum())} hold the true mean, {number(self.truth, 1)}; "
            f"{int((ends[:, 1] < self.truth).sum())} are too low and "
            f"{int((ends[:, 0] > self.truth).sum())} too high. Their mean width is {number(width, 1)}."
        )
        return Frame([self.ladder(ends, colour), self.tally(every, level)], formulas, description)

    def students(self, x: np.ndarray, level: float) -> np.ndarray | None:
        """Their intervals. Any fair method will do, so they are judged by their width and their place."""
        if not self.student:
            return None
        self.student.truth = "a fair interval"
        results = [self.student.call((2,), level=level, x=sample) for sample in x]
        if self.student.failed:
            return None
        ends, fair = np.array(results), self.scope.run("level normalinterval x", level=level, x=x)
        if not np.isfinite(ends).all():
            self.student.differs("Some of its ends are not finite numbers.")
            return None
        ratio = np.diff(ends).mean() / np.diff(fair).mean()
        off = abs(ends.mean(axis=1) - fair.mean(axis=1)).mean() / np.diff(fair).mean()
        if ratio < 0:
            self.student.differs("Its ends are the wrong way round: the low one comes first.")
        elif not WIDTHS[0] <= ratio <= WIDTHS[1]:
            self.student.differs(
                f"Its intervals are {number(ratio, 2)} times as wide as {percent(level, 0)} calls for."
            )
        elif off > 0.25:
            self.student.differs("Its intervals are wide enough, but do not lie around the sample's mean.")
        return ends

    def ladder(self, ends: np.ndarray, colour: str) -> Panel:
        _, axis, span = POPULATIONS[self["dist"]]
        panel = Panel("100 samples, 100 intervals", x=span, y=(-2, SAMPLES + 1), xlabel=axis, yticks={})
        rows, ends = np.arange(SAMPLES), ends.clip(2 * span[0] - span[1], 2 * span[1] - span[0])
        lines = np.stack([ends, np.column_stack([rows, rows])], axis=-1)
        missed = ~self.caught
        panel.segments(lines[self.caught], colour, width=0.7, label="holds μ")
        panel.segments(lines[missed], ORANGE, width=1.4)
        panel.dots(ends[missed].mean(axis=1), rows[missed], ORANGE, marker="x", label="misses")
        panel.line([self.truth] * 2, panel.y, INK, style="--", width=1.2, label="true mean μ")
        return panel

    def tally(self, caught: np.ndarray, level: float) -> Panel:
        panel = Panel(
            "The share that hold μ",
            x=(10, 1.6 * KEPT),
            y=(0.3, 1.02),
            xlabel="number of intervals",
            logx=True,
            xticks={10: "10", 100: "100", 1000: "1,000", KEPT: "10,000"},
        )
        at = np.unique(np.geomspace(10, len(caught), 80).round().astype(int))
        shares = self.scope.run("(+\\caught).[at-1]÷1×at", caught=caught, at=at)
        panel.line(panel.x, [level] * 2, INK, style="--", width=1.2, label="promised")
        panel.line(at, shares, BLUE, label="so far")
        panel.dots(at[-1], shares[-1], BLUE)
        return panel
