"""Dropout masks on a small network, and their mean and variance over many draws."""

import numpy as np

from bpl_kernel.widgets import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    PURPLE,
    Button,
    Choice,
    Frame,
    Lab,
    Panel,
    Slider,
    Use,
    number,
)

Y = np.array([0.8, 0.3, 1.0, 0.5, 0.2, 0.6])
MASKS = 1000
# For each mask: its function in chance.bpl, [E[r] Var(r)] in BPL, and those two as formulas.
KINDS = {
    "bernoulli": ("mask", "[p p×1-p]", "r ~ Bernoulli(p)", "p", "p(1 − p)"),
    "scaled": ("scaledmask", "[1 (1-p)÷p]", "r ~ Bernoulli(p)/p", "", r"\frac{1 − p}{p}"),
    "gaussian": ("gaussianmask", "[1 (1-p)÷p]", "r ~ N(1, σ²)", "", r"σ² = \frac{1 − p}{p}"),
}
MOMENTS = "[mean r ; mean (r - mean r)²]"
# A right mask strays this many standard errors from its formula less than once in a million.
STANDARD_ERRORS = 6
KEEPS = np.linspace(0.1, 1, 46)


class Dropout(Lab):
    title = "What does a dropout mask do to a layer?"
    modules = ("chance",)
    controls = (
        Slider("p", "keep probability p", 0.1, 1, 0.5),
        Choice(
            "mask",
            "mask",
            {"bernoulli": "Bernoulli: 0 or 1", "scaled": "scaled: 0 or 1/p", "gaussian": "Gaussian around 1"},
        ),
        Button("resample", "New mask"),
    )
    use = Use("p f u", "a mask: one number for each of the random draws in u")

    def start(self) -> None:
        self.resample()

    def resample(self) -> None:
        """The draws outlast a move of the slider, so that units switch off one by one as p falls."""
        self.uniform = self.scope.run("g.roll n⍴0", g=self.stream, n=MASKS * len(Y))
        self.normal = self.scope.run(
            'd←•distribution "normal" ⋄ g d.sample n', g=self.stream, n=MASKS * len(Y)
        )

    def frame(self) -> Frame:
        function, formulas, law, mean_formula, variance_formula = KINDS[self["mask"]]
        p, u = float(self["p"]), self.normal if self["mask"] == "gaussian" else self.uniform
        r, masked = self.run(
            f"r←p {function} u ⋄ masked←r×y      ⍝ u: a random draw for each unit",
            "r masked",
            p=p,
            u=u[: len(Y)],
            y=Y,
        )
        many = self.run(f"r←1×(p {function} draws) ⋄ {MOMENTS}      ⍝ observed", p=p, draws=u)
        truth = self.run(f"{formulas}      ⍝ E[r] and Var(r), by formula", p=p)

        keeps = KEEPS if self["mask"] == "bernoulli" or p < 0.25 else KEEPS[5:]
        curves = self.scope.run(formulas, p=keeps)
        panel = Panel(
            f"Over {MASKS:,} masks",
            x=(0.05, 1.03),
            y=(-0.03, 1.05) if self["mask"] == "bernoulli" else (-0.1, 4.1 if p >= 0.25 else 10),
            xlabel="keep probability p",
            grows=True,
        )
        panel.line(keeps, np.broadcast_to(curves[0], keeps.shape), BLUE, label="E[r], by formula")
        panel.line(keeps, curves[1], ORANGE, style="--", label="Var(r), by formula")
        panel.dots(p, many[1], ORANGE, marker="s", size=9, hollow=True, label="observed variance")
        panel.dots(p, many[0], BLUE, size=6, label="observed mean")
        self.compare(panel, p, u)

        mean_formula += " = " * bool(mean_formula)
        lines = [
            f"{law}, with p = {number(p)}, and ỹ = r ∗ y",
            f"E[r] = {mean_formula}{number(truth[0])}, observed {number(many[0])}",
            f"Var(r) = {variance_formula} = {number(truth[1])}, observed {number(many[1])}",
        ]
        effect = (
            "rescales every unit" if self["mask"] == "gaussian" else f"keeps {np.count_nonzero(r)} of 6 units"
        )
        description = (
            f"This mask {effect}: r is ({listed(r)}), which turns y = ({listed(Y)}) into ({listed(masked)}). "
            f"On average a unit is multiplied by {number(truth[0])}."
        )
        return Frame([network(r, masked), panel], lines, description)

    def compare(self, panel: Panel, p: float, u: np.ndarray) -> None:
        """Any mask with the right mean and variance agrees, whichever draws it keeps."""
        if not self.student:
            return
        function, formulas, *_ = KINDS[self["mask"]]
        self.student.truth = f"the {self['mask'] if self['mask'] == 'scaled' else self['mask'].title()} mask"
        points = []
        for keep in (p, 0.3, 0.6, 0.9):
            r = self.student.call(u.shape, p=keep, u=u)
            if r is None:
                break
            ours = self.scope.run(f"p {function} u", p=keep, u=u)
            # The last term is the spread of the variance's estimate when its first-order spread is 0.
            errors = np.array([ours.std(), ((ours - ours.mean()) ** 2).std()]) / np.sqrt(len(u))
            allowed = STANDARD_ERRORS * errors + STANDARD_ERRORS**2 * ours.var() / len(u) + 1e-9
            observed, truth = self.scope.run(MOMENTS, r=r), self.scope.run(formulas, p=keep)
            for what, got, wanted, room in zip(("mean", "variance"), observed, truth, allowed, strict=True):
                points.append((keep, got))
                if not abs(got - wanted) <= room:
                    self.student.differs(
                        f"At p = {number(keep)} its masks have {what} {number(got)}, not {number(wanted)}."
                    )
        x, y = np.reshape(points, (-1, 2)).T
        panel.dots(x[::2], y[::2], PURPLE, marker="x", size=7, label="your mean")
        panel.dots(x[1::2], y[1::2], PURPLE, marker="+", size=9, label="your variance")


def listed(values: np.ndarray) -> str:
    return ", ".join(number(value, 2) for value in values)


def network(r: np.ndarray, masked: np.ndarray) -> Panel:
    """Three inputs, the masked layer and two outputs, with y, r and r∗y in line under the layer's units."""
    panel = Panel("One mask", x=(-1.3, 5.5), y=(-3.7, 6.4), bare=True)
    units, kept = np.arange(len(Y)), r != 0
    others = [(1, 6), (2.5, 6), (4, 6), (1.75, 0.3), (3.25, 0.3)]
    for group, colour in ((units[~kept], "#e8e8e8"), (units[kept], GREY)):
        panel.segments([((unit, 3.15), other) for unit in group for other in others], colour, width=0.7)
    panel.dots([x for x, _ in others], [y for _, y in others], GREY, size=11, hollow=True)
    panel.dots(units[kept], np.full(kept.sum(), 3.15), BLUE, size=17)
    panel.dots(units[~kept], np.full((~kept).sum(), 3.15), GREY, size=17, hollow=True)
    panel.dots(units[~kept], np.full((~kept).sum(), 3.15), ORANGE, size=9, marker="x")
    for height, name in ((6, "in"), (3.15, "layer"), (0.3, "out")):
        panel.text(-1.25, height, name, GREY, align="left")
    panel.segments([((-1.25, -2.6), (5.45, -2.6))], PALE)
    for height, name, values in ((-1.1, "y", Y), (-2.05, "r", r), (-3.15, "r ∗ y", masked)):
        panel.text(-1.25, height, name, align="left")
        for unit, value in enumerate(values):
            panel.text(unit, height, number(value, 2), INK if kept[unit] else GREY)
    return panel
