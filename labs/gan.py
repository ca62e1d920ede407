"""Two densities, the best discriminator between them, and the value of the GAN game."""

import numpy as np

from bpl_kernel.widgets import BLUE, GREEN, GREY, ORANGE, PURPLE, Frame, Lab, Panel, Slider, Use, number

GAME = """\
dx←0.04 ⋄ x←¯20+dx×⍳1001            ⍝ a fine grid stands in for the integral
pdata←0 1 normal x ⋄ pg←[μ σ] normal x
D←pdata discriminator pg
fake←pg discriminator pdata         ⍝ 1−D, without rounding to 0
believed←dx×+/(pdata plog D) ⋄ caught←dx×+/(pg plog fake)"""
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
        believed, caught, *curves = self.run(
            GAME, "believed caught x pdata pg D", μ=self["mu"], σ=self["sigma"]
        )
        seen = np.abs(curves[0]) <= REACH + 1e-9
        x, pdata, pg, best = (curve[seen][::2] for curve in curves)

        densities = Panel("Two densities", x=(-REACH, REACH), y=(0, 0.82), xlabel="x", ylabel="density")
        densities.band(x, 0, pdata, BLUE)
        densities.line(x, pdata, BLUE, label="data, N(0, 1)")
        densities.line(x, pg, ORANGE, style="--", label="generator")

        judge = Panel(
            "The best discriminator",
            x=(-REACH, REACH),
            y=(-0.03, 1.03),
            xlabel="x",
            ylabel="P(real | x)",
            grows=True,
        )
        judge.line(x, best, GREEN, width=2, label="D*(x)")
        judge.line([-REACH, REACH], [0.5, 0.5], GREY, style=":", label="a guess")
        if self.student and (yours := self.yours(best, pdata=pdata, pg=pg)) is not None:
            judge.dots(x[::5], yours[::5], PURPLE, marker="x", label=self.student.name)

        # Finding D*, and the least value to three places, are exercises. So neither is written out here.
        value, middle = number(believed + caught, 2), len(x) // 2
        formulas = [
            f"p_{{data}}(0) = {number(pdata[middle])}, p_{{g}}(0) = {number(pg[middle])} "
            f"and D*(0) = {number(best[middle])}",
            "V(D*) = E_{data}[log D*(x)] + E_{g}[log(1 − D*(x))] ≈ "
            f"{number(believed, 2)} − {number(-caught, 2)} ≈ {value}",
        ]
        outcome = (
            "They are the same, so the value is at its least."
            if np.allclose(pdata, pg, rtol=1e-9)
            else f"The value is about {value}. How low can you bring it?"
        )
        generator = f"N({number(self['mu'])}, {number(self['sigma'] ** 2)})"
        description = f"The data is N(0, 1) and the generator is {generator}, written N(μ, σ²). {outcome}"
        return Frame([densities, judge], formulas, description)
