"""A Dirichlet distribution on the triangle of three probabilities, as its centre m and scale s change."""

import numpy as np

from bpl_kernel.widgets import BLUE, GREY, INK, ORANGE, Frame, Lab, Panel, Slider, Use, number

CLOUD = """\
m←weights÷+/weights ⋄ alpha←m÷s
g←⊃{stream ([⍵ 1] •distribution "gamma").sample 1500}¨alpha
t←g÷⍤1+⌿g
label←0.001 smooth 3 onehot 0 ⋄ loss←label dirichlet [⍟m s]"""
CORNERS = np.array([[0.5, 0.866], [0, 0], [1, 0]])
BINS = 25


class Dirichlet(Lab):
    title = "How firmly are three probabilities held?"
    modules = ("outputs",)
    controls = (
        Slider("m1", "weight of class 1", 0.05, 1, 0.6, step=0.05),
        Slider("m2", "weight of class 2", 0.05, 1, 0.25, step=0.05),
        Slider("m3", "weight of class 3", 0.05, 1, 0.15, step=0.05),
        Slider("s", "scale s", 0.01, 1.5, 0.04, step=0.01),
    )
    use = Use("t f alpha", "the negative log-density of t under the Dirichlet distribution")

    def frame(self) -> Frame:
        self.reseed()
        s = float(self["s"])
        weights = np.array([self["m1"], self["m2"], self["m3"]], float)
        m, alpha, samples, label, loss = self.run(
            CLOUD, "m alpha t label loss", weights=weights, s=s, stream=self.stream
        )
        self.yours(loss, t=label, alpha=alpha)

        simplex = Panel("The simplex", x=(-0.25, 1.25), y=(-0.12, 0.98), bare=True)
        across, up = CORNERS.T
        simplex.line(across[[0, 1, 2, 0]], up[[0, 1, 2, 0]], GREY, width=1)
        simplex.dots(across @ samples, up @ samples, BLUE, marker=".", size=2, label="samples t")
        simplex.dots(across @ m, up @ m, ORANGE, marker="D", size=8, label="centre m")
        for index, (x, y) in enumerate(CORNERS):
            simplex.text(x, y + (0.06 if y else -0.06), f"class {index + 1}", INK)

        first = Panel(
            "Class 1 alone",
            x=(0, 1),
            y=(0, 10),
            xlabel="probability of class 1",
            ylabel="density",
            grows=True,
        )
        heights, edges = np.histogram(samples[0], BINS, (0, 1), density=True)
        first.bars(edges[:-1] + 0.5 / BINS, heights, BLUE, width=1 / BINS, label="samples")
        # The density may be infinite at 0 and 1, so its curve ends at the middles of the outer bars.
        x = np.linspace(0.5 / BINS, 1 - 0.5 / BINS, 250)
        exact = self.scope.run('([alpha₀ +/1↓alpha] •distribution "beta").density x', alpha=alpha, x=x)
        first.line(x, exact, ORANGE, width=2, label="exact")

        centre, alphas = (", ".join(number(item, 3) for item in vector) for vector in (m, alpha))
        formulas = [
            rf"α = \frac{{m}}{{s}} = \frac{{({centre})}}{{{number(s)}}} = ({alphas})",
            f"If the label is class 1, the loss is −log Dir(t | α) = {number(loss, 3)}",
        ]
        if (alpha < 1).all():
            shape = "Every α is below 1, so the samples flee the middle for the edges and corners."
        elif (alpha < 1).any():
            shape = "Some α is below 1, so the samples press against the edge where that class is 0."
        else:
            shape = "No α is below 1, so the samples do not pile up at any edge."
        observed = ", ".join(number(item, 2) for item in samples.mean(axis=1))
        return Frame([simplex, first], formulas, f"The samples' mean is ({observed}). {shape}")
