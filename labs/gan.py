"""Two densities, the best discriminator between them, and the value of the GAN game."""

import numpy as np

from bpl_kernel.widgets import BLUE, GREEN, GREY, ORANGE, PURPLE, Frame, Lab, Panel, Slider, Use, number

GAME = """\
dx←0.04 ⋄ x←¯20+dx×⍳1001            ⍝ a fine grid stands in for the integral
pdata←0 1 normal x ⋄ pg←[μ σ] normal x
D←pdata discriminator pg
fake←pg discriminator pdata         ⍝ 1−D, without rounding to 0
V←dx×+/(pdata plog D)+(pg plog fake)
JSD←dx×pdata jsd dx×pg"""
REACH = 6


class Gan(Lab):
    title = "How well can anyone tell the generator from the data?"
    modules = ("chance",)
    controls = (
        Slider("mu", "generator μ", -4, 4, 1, step=0.1),
        Slider("sigma", "generator σ", 0.5, 2.5, 2, step=0.05),
    )
    use = Use("pdata f pg", "the best discriminator's output at each point")

    def frame(self) -> Frame:
        v, divergence, *curves = self.run(GAME, "V JSD x pdata pg D", μ=self["mu"], σ=self["sigma"])
        seen = np.abs(curves[0]) <= REACH + 1e-9
        x, pdata, pg, best = (curve[seen][::2] for curve in curves)

        densities = Panel("Two densities", x=(-REACH, REACH), y=(0, 0.82), xlabel="x", ylabel="density")
        densities.band(x, 0, pdata, BLUE)
        densities.line(x, pdata, BLUE, label="data, N(0, 1)")
        densities.line(x, pg, ORANGE, style="--", label="generator")

        judge = Panel(
            "The best discriminator", x=(-REACH, REACH), y=(-0.03, 1.03), xlabel="x", ylabel="P(real | x)"
        )
        judge.line(x, best, GREEN, width=2, label="D*(x)")
        judge.line([-REACH, REACH], [0.5, 0.5], GREY, style=":", label="a guess, ½")
        if self.student and (yours := self.yours(best, pdata=pdata, pg=pg)) is not None:
            judge.dots(x[::5], yours[::5], PURPLE, marker="x", label=self.student.name)

        value, jsd = number(v), number(divergence)
        middle = len(x) // 2
        real, fake = number(pdata[middle]), number(pg[middle])
        formulas = [
            r"D*(x) = \frac{p_{data}(x)}{p_{data}(x) + p_{g}(x)}, so "
            rf"D*(0) = \frac{{{real}}}{{{real} + {fake}}} = {number(best[middle])}",
            f"V(D*) = −log 4 + 2 JSD(p_{{data}} ‖ p_{{g}}) = −1.3863 + 2 × {jsd} = {value}",
        ]
        outcome = (
            "They are the same, so D* is ½ everywhere and the value is at its least, −log 4."
            if divergence < 1e-9
            else f"The value is {value}. Move the generator onto the data to bring it down to −log 4."
        )
        generator = f"N({number(self['mu'])}, {number(self['sigma'] ** 2)})"
        description = f"The data is N(0, 1) and the generator is {generator}, written N(μ, σ²). {outcome}"
        return Frame([densities, judge], formulas, description)
