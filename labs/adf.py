"""A Gaussian through ReLU or max: the samples, against the Gaussian with the matched moments."""

import numpy as np

from bpl_kernel.widgets import BLUE, GREEN, ORANGE, PURPLE, Choice, Frame, Lab, Panel, Slider, Use, number

SAMPLES = 20_000
REACH = 7
WIDTH = 0.25
THROUGH = {
    "relu": "[M V]←relu [μ σ²] ⋄ y←0⌈μ+σ×ε₀",
    "leaky": "[M V]←0.2 leaky [μ σ²] ⋄ a←μ+σ×ε₀ ⋄ y←a⌈0.2×a",
    "max": "[M V]←[μ σ²] max [μ_2 σ_2²] ⋄ y←(μ+σ×ε₀)⌈μ_2+σ_2×ε₁",
}
MEASURE = "observed←[mean(y) mean((y-mean(y))²)] ⋄ zeros←mean(1×y=0)"


class Adf(Lab):
    title = "What does a Gaussian become in one layer?"
    modules = ("special", "adf")
    controls = (
        Choice("layer", "layer", {"relu": "ReLU", "leaky": "leaky ReLU", "max": "max of two"}),
        Slider("mu", "μ", -3, 3, 0.5, step=0.1),
        Slider("sigma", "σ", 0.5, 2, 1, step=0.05),
        Slider("mu2", "second μ", -3, 3, 0, step=0.1, when=("layer", "max")),
        Slider("sigma2", "second σ", 0.5, 2, 2, step=0.05, when=("layer", "max")),
    )
    use = Use("μ f v", "the mean of max(0, a), for a with mean μ and variance v")

    def start(self) -> None:
        # The same noise serves every setting, so that the picture moves smoothly.
        self.noise = self.scope.native(
            'N←•distribution "normal" ⋄ g N.sample [2 n]', g=self.stream, n=SAMPLES
        )

    def frame(self) -> Frame:
        layer, mu, sigma = self["layer"], float(self["mu"]), float(self["sigma"])
        second = {"μ_2": self["mu2"], "σ_2": self["sigma2"]}
        mean, variance, y, observed, zeros = self.run(
            f"{THROUGH[layer]}\n{MEASURE}", "M V y observed zeros", μ=mu, σ=sigma, ε=self.noise, **second
        )

        before = Panel("Into the layer", x=(-REACH, REACH), y=(0, 1), xlabel="activation", ylabel="density")
        self._normal(before, mu, sigma**2, BLUE, "a")
        if layer == "max":
            self._normal(before, self["mu2"], self["sigma2"] ** 2, GREEN, "b", dashed=True)

        after = Panel("Out of the layer", x=(-REACH, REACH), y=(0, 1), xlabel="activation", ylabel="density")
        edges = np.arange(-REACH, REACH + WIDTH, WIDTH)
        # A ReLU's zeros have no density, so they get a spike of their own.
        counts, _ = np.histogram(y[y != 0], edges)
        after.bars(edges[:-1] + WIDTH / 2, counts / (SAMPLES * WIDTH), BLUE, width=WIDTH, label="samples")
        if zeros:
            after.line([0, 0], [0, 0.9 * zeros], BLUE, width=4)
            after.text(-0.4, 0.9 * zeros + 0.03, f"{zeros:.0%} exactly 0", BLUE, align="right")
        self._normal(after, mean, variance, ORANGE, "what ADF assumes")
        if self.student:
            truth = self.scope.run("↑ relu [μ v]", μ=mu, v=sigma**2)
            yours = self.yours(truth, μ=mu, v=sigma**2)
            if yours is not None and layer == "relu":
                after.dots(yours, 0.03, PURPLE, marker="x", size=9, label=self.student.name)

        description = (
            f"ADF gives mean {number(mean, 3)} and variance {number(variance, 3)}. "
            f"The {SAMPLES:,} samples have mean {number(observed[0], 3)} "
            f"and variance {number(observed[1], 3)}."
        )
        return Frame([before, after], self._formulas(mean), description)

    def _formulas(self, mean: float) -> list[str]:
        is_max = self["layer"] == "max"
        mu, mu2 = self["mu"], self["mu2"] * is_max
        terms = self.scope.run(
            "θ←√+/σ² ⋄ z←μ÷θ ⋄ [θ z Φ(z) Φ(-z) φ(z)]",
            μ=mu - mu2,
            σ=np.array([self["sigma"], self["sigma2"] * is_max]),
        )
        theta, z, above, below, density = (number(term, 3) for term in terms)
        first, bonus = f"{number(mu)} × {above}", f"{theta} × {density}"
        formula = {
            "relu": f"μΦ(z) + σφ(z) = {first} + {bonus}",
            "leaky": f"0.2μ + 0.8(μΦ(z) + σφ(z)) = 0.2 × {number(mu)} + 0.8({first} + {bonus})",
            "max": f"μ_{{1}}Φ(z) + μ_{{2}}Φ(−z) + θφ(z) = {first} + ({number(mu2)} × {below}) + {bonus}",
        }[self["layer"]]
        where = f"θ = √(σ_{{1}}² + σ_{{2}}²) = {theta} and z = (μ_{{1}} − μ_{{2}})/θ" if is_max else "z = μ/σ"
        return [f"{where} = {z}", f"M = {formula} = {number(mean, 3)}"]

    def _normal(
        self, panel: Panel, mean: float, variance: float, colour: str, label: str, dashed: bool = False
    ) -> None:
        x, density = self.scope.run("z←¯5+(⍳201)÷20 ⋄ σ←√v+1E¯12 ⋄ [μ+σ×z ⋄ (φ z)÷σ]", μ=mean, v=variance)
        panel.line(x, np.minimum(density, 2), colour, width=2, style="--" if dashed else "-", label=label)
