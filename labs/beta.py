"""A belief about a chance: a Beta prior, the days that you see, and what to expect next."""

import numpy as np

from bpl_kernel.widgets import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    Button,
    Frame,
    Lab,
    Panel,
    Slider,
    Use,
    number,
    percent,
)

MOST, AHEAD = 100, 10
UPDATE = """\
after←[a b] betaupdate [wet dry]
posterior←after •distribution "beta"
ends←posterior.quantile 0.025 0.975
ahead←after betabinomial 10      ⍝ the chance of each number of wet days"""
DENSITY = '(shape •distribution "beta").density θ'
PLUG_IN = '([10 θ] •distribution "binomial").density 0↦10'
THETA = np.linspace(0.002, 0.998, 250)


class Beta(Lab):
    title = "What do you believe about the chance of rain?"
    modules = ("stats",)
    controls = (
        Slider("a", "prior a", 0.5, 30, 2, step=0.5),
        Slider("b", "prior b", 0.5, 30, 2, step=0.5),
        Slider("wet", "wet days seen", 0, MOST, 1, step=1),
        Slider("dry", "dry days seen", 0, MOST, 6, step=1),
        Button("see_wet", "See a wet day"),
        Button("see_dry", "See a dry day"),
        Button("forget", "Forget the days"),
    )
    use = Use("prior f seen", "a list of 2, the posterior's a and b; prior is [a b] and seen is [wet dry]")

    def see_wet(self) -> None:
        self["wet"] = min(self["wet"] + 1, MOST)

    def see_dry(self) -> None:
        self["dry"] = min(self["dry"] + 1, MOST)

    def forget(self) -> None:
        self["wet"] = self["dry"] = 0

    def frame(self) -> Frame:
        a, b, wet, dry = (self[name] for name in ("a", "b", "wet", "dry"))
        after, (low, high), ahead = self.run(UPDATE, "after ends ahead", a=a, b=b, wet=wet, dry=dry)
        mean = self.run("after.[0] ÷ +/after      ⍝ the posterior's mean", after=after)

        belief = Panel(
            "Belief about θ", y=(0, 6), xlabel="θ, the chance of rain", ylabel="density", grows=True
        )
        inside = np.linspace(max(low, THETA[0]), min(high, THETA[-1]), 80)
        belief.band(inside, 0, self.density(after, inside), BLUE, label="middle 95%")
        belief.line(THETA, self.density([a, b]), GREY, style="--", label="prior")
        belief.line(THETA, self.density([wet + 1, dry + 1]), ORANGE, style=":", label="likelihood")
        belief.line(THETA, self.density(after), BLUE, width=2, label="posterior")
        yours = self.yours(after, prior=[a, b], seen=[wet, dry])
        if yours is not None and ((yours > 0) & (yours < 1e6)).all():
            belief.dots(THETA[::6], self.density(yours, THETA[::6]), PURPLE, marker="x", label="yours")

        days = np.arange(AHEAD + 1)
        future = Panel(
            "Ten more days", x=(-0.6, AHEAD + 0.6), y=(0, 0.4), xlabel="wet days", ylabel="chance", grows=True
        )
        future.bars(days, ahead, BLUE, label="over the posterior")
        future.dots(days, self.scope.run(PLUG_IN, θ=mean), INK, marker="D", label="if θ were its mean")

        formulas = [
            f"p(θ | data) ∝ θ^{{{wet}}} (1 − θ)^{{{dry}}} × Beta(θ; {number(a)}, {number(b)}) "
            f"∝ Beta(θ; {number(after[0])}, {number(after[1])})"
        ]
        description = (
            f"After {wet} wet and {dry} dry, the chance that the next day is wet is {percent(mean, 1)}. "
            f"With probability 95%, θ is between {percent(low, 1)} and {percent(high, 1)}. "
            "The likelihood is drawn with an area of 1."
        )
        return Frame([belief, future], formulas, description)

    def density(self, shape: np.ndarray | list[float], theta: np.ndarray = THETA) -> np.ndarray:
        """With a or b below 1 a density has no top, so what is drawn is cut off."""
        return np.asarray(self.scope.run(f"30⌊({DENSITY})", shape=shape, θ=theta))
