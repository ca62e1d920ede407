"""Dropout masks on a small network, their mean and variance, and what they do for training."""

from typing import Any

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
    Play,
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
POINTS, HELD_OUT, UNITS, STEPS, STEPS_A_FRAME = 12, 200, 40, 1000, 25
RATE = 0.02  # at the first step. It falls to 0, so that the last masks do not decide the result
X = np.linspace(-1, 1, 81)
CURVE = "0.7×1○2.5×x"
DATA = f"""\
g←•rand dataset ⋄ N←•distribution "normal"
x←¯1+2×(⍳{POINTS})÷{POINTS - 1} ⋄ y←({CURVE})+noise×(g N.sample {POINTS}) ⋄ seen←[x y]
x←¯1+2×g.roll {HELD_OUT}⍴0 ⋄ y←({CURVE})+noise×(g N.sample {HELD_OUT})
w←¯3+6×g.roll {UNITS}⍴2 ⋄ θ←⊃[w ; w×1-2×g.roll {UNITS}⍴0 ; 0×w]
["seen":seen "unseen":[x y] "θ":θ]"""
TRAIN = """\
plain←[x y 1+0×masks rate] train plain      ⍝ a step downhill for each mask
dropped←[x y masks rate] train dropped"""
ERROR = "y error [θ r] predict x      ⍝ to predict, r is the mask's mean"
ON_MASKS, ON_TRAINING = ("show", "masks"), ("show", "training")


class Dropout(Lab):
    title = "What does dropout do to a layer, and to a network that learns?"
    modules = ("chance", "overfitting")
    controls = (
        Slider("p", "keep probability p", 0.1, 1, 0.5),
        Choice(
            "mask",
            "mask",
            {"bernoulli": "Bernoulli: 0 or 1", "scaled": "scaled: 0 or 1/p", "gaussian": "Gaussian around 1"},
        ),
        Choice("show", "show", {"masks": "the masks", "training": "training a network"}),
        Slider("noise", "noise in the data", 0, 0.6, 0.4, step=0.05, when=ON_TRAINING),
        Slider("dataset", "dataset number", 1, 20, 2, step=1, when=ON_TRAINING),
        Button("resample", "New mask", when=ON_MASKS),
        Play("train", "Train", when=ON_TRAINING),
    )
    use = Use("p f u", "a mask: one number for each of the random draws in u", ignores=("show",))

    def start(self) -> None:
        self.resample()
        self.changed("show")

    def changed(self, name: str) -> None:
        """Any move starts the training again, so that the curves always belong to the settings."""
        if self["show"] == "training":
            self.data = self.scope.run(DATA, dataset=self["dataset"], noise=self["noise"])
            self.nets = [self.scope.native("[θ 0×θ 0×θ]", θ=self.data["θ"])] * 2
            self.coins = self.scope.native("•rand seed", seed=self.seed)
            self.errors = [self.measure()]

    def train(self) -> bool:
        if len(self.errors) > STEPS // STEPS_A_FRAME:
            self.changed("show")
        draws = 'N←•distribution "normal" ⋄ u←g N.sample n' if self["mask"] == "gaussian" else "u←g.roll n⍴0"
        both = self.scope.native(
            f"[x y]←seen ⋄ {draws} ⋄ masks←1×(p {KINDS[self['mask']][0]} u)\n{TRAIN}\n[plain dropped]",
            seen=list(self.data["seen"]),
            g=self.coins,
            rate=RATE * (1 - (len(self.errors) - 1) * STEPS_A_FRAME / STEPS),
            n=[STEPS_A_FRAME, POINTS, UNITS],
            p=float(self["p"]),
            plain=self.nets[0],
            dropped=self.nets[1],
        )
        self.nets = [self.scope.native("k⊃both", k=k, both=both) for k in (0, 1)]
        self.errors.append(self.measure())
        return len(self.errors) <= STEPS // STEPS_A_FRAME

    def at_test(self, code: str, **values: np.ndarray) -> list[Any]:
        """`code` for the plain network and then for the other, with every unit on."""
        means = 1.0, float(self["p"]) if self["mask"] == "bernoulli" else 1.0
        pairs = zip(self.nets, means, strict=True)
        return [self.scope.run(f"θ←0⊃net\n{code}", net=net, r=r, **values) for net, r in pairs]

    def measure(self) -> list[list[float]]:
        return [self.at_test(ERROR, x=x, y=y) for x, y in (self.data["seen"], self.data["unseen"])]

    def resample(self) -> None:
        """The draws outlast a move of the slider, so that units switch off one by one as p falls."""
        self.uniform = self.scope.run("g.roll n⍴0", g=self.stream, n=MASKS * len(Y))
        self.normal = self.scope.run(
            'd←•distribution "normal" ⋄ g d.sample n', g=self.stream, n=MASKS * len(Y)
        )

    def frame(self) -> Frame:
        return self.masks() if self["show"] == "masks" else self.training()

    def training(self) -> Frame:
        self.quote(f"masks←p {KINDS[self['mask']][0]} u      ⍝ u: a draw for each step, point and unit")
        self.quote(TRAIN)
        self.quote(ERROR)
        self.your_moments()
        errors = np.array(self.errors)
        steps = STEPS_A_FRAME * np.arange(len(errors))
        fits = Panel(
            f"Two networks learn from {POINTS} points",
            x=(-1.05, 1.05),
            y=(-1.8, 1.8),
            xlabel="x",
            ylabel="y",
            grows=True,
        )
        fits.line(X, self.scope.run(CURVE, x=X), GREY, style=":", label="the true curve")
        x, y = self.data["seen"]
        fits.dots(x, y, INK, label="training points")
        history = Panel(
            "Their errors",
            x=(0, 1.04 * STEPS),
            y=(0, 0.6),
            xlabel="training step",
            ylabel="mean squared error",
            grows=True,
        )
        guesses = self.at_test("[θ r] predict x", x=X)
        for k, (name, colour, width) in enumerate((("plain", ORANGE, 1.2), ("dropout", BLUE, 2.4))):
            fits.line(X, guesses[k], colour, width=width, label=name)
            history.line(steps, errors[:, 1, k], colour, width=width, label=f"{name}, held out")
            history.line(steps, errors[:, 0, k], colour, width=width, style="--", label=f"{name}, training")
        seen, unseen = errors[-1]
        formulas = [
            f"error on the {words}: plain {number(pair[0], 3)}, with dropout {number(pair[1], 3)}"
            for words, pair in ((f"{POINTS} training points", seen), (f"{HELD_OUT} held-out points", unseen))
        ]
        if len(errors) == 1:
            words = f"Two networks of {UNITS} units start alike, and know nothing yet. Press Train."
        elif abs(unseen[0] - unseen[1]) < 1e-12:
            words = (
                f"After {steps[-1]:,} steps the two networks are the same, since the mask changes nothing."
            )
        else:
            winner = "with dropout" if unseen[1] < unseen[0] else "without dropout"
            words = (
                f"After {steps[-1]:,} steps, the network {winner} does better on the held-out points. "
                f"Their noise alone would cost the true curve about {number(self['noise'] ** 2)}."
            )
        return Frame([fits, history], formulas, words)

    def masks(self) -> Frame:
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
        if self.student:
            x, y = np.reshape(self.your_moments(), (-1, 2)).T
            panel.dots(x[::2], y[::2], PURPLE, marker="x", size=7, label="your mean")
            panel.dots(x[1::2], y[1::2], PURPLE, marker="+", size=9, label="your variance")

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

    def your_moments(self) -> list[tuple[float, float]]:
        """Any mask with the right mean and variance agrees, whichever draws it keeps."""
        if not self.student:
            return []
        p, u = float(self["p"]), self.normal if self["mask"] == "gaussian" else self.uniform
        function, formulas, *_ = KINDS[self["mask"]]
        self.student.truth = f"the {self['mask'] if self['mask'] == 'scaled' else self['mask'].title()} mask"
        points = []
        for keep in (p, 0.3, 0.6, 0.9):
            r = self.student.call_either(u.shape, {"p": keep, "u": u}, {"p": keep, "u": len(u)})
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
        return points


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
