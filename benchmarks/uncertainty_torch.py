"""The ADF classifiers in PyTorch, as a peer for uncertainty.py: the same formulas, weights and optimiser."""

import math
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from bpl_kernel.datasets import Examples

torch.set_num_threads(1)

Moments = tuple[torch.Tensor, torch.Tensor]


def positive(mean: torch.Tensor, variance: torch.Tensor) -> Moments:
    deviation = (variance + 1e-12).sqrt()
    z = mean / deviation
    above = torch.special.ndtr(z)
    return above, mean * above + deviation * torch.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)


def relu(mean: torch.Tensor, variance: torch.Tensor) -> Moments:
    above, new = positive(mean, variance)
    return new, (variance * above + new * (mean - new)).clamp(min=0)


def larger(a: Moments, b: Moments) -> Moments:
    gap = a[0] - b[0]
    above, gain = positive(gap, a[1] + b[1])
    return b[0] + gain, (a[1] * above + b[1] * (1 - above) + gain * (gap - gain)).clamp(min=0)


def maxpool(mean: torch.Tensor, variance: torch.Tensor) -> Moments:
    mean, variance = larger(*((mean[..., i::2], variance[..., i::2]) for i in (0, 1)))
    return larger(*((mean[..., i::2, :], variance[..., i::2, :]) for i in (0, 1)))


class Peer:
    def __init__(self, network: str, parameters: dict[str, Any], constants: np.ndarray) -> None:
        self.network = network
        self.noise, self.smoothing, self.c1, self.c2 = map(float, constants)
        self.layers = {}
        for name, layer in parameters.items():
            w = layer["w"].transpose(3, 2, 0, 1).copy() if layer["w"].ndim == 4 else layer["w"]
            self.layers[name] = [torch.tensor(array, requires_grad=True) for array in (w, layer["b"])]
        self.optimiser = torch.optim.Adam([tensor for layer in self.layers.values() for tensor in layer])

    def dense(self, name: str, mean: torch.Tensor, variance: torch.Tensor) -> Moments:
        w, b = self.layers[name]
        return torch.addmm(b, mean, w), variance @ (w * w)

    def conv(self, name: str, stride: int, mean: torch.Tensor, variance: torch.Tensor) -> Moments:
        w, b = self.layers[name]
        pad = w.shape[-1] // 2
        return functional.conv2d(mean, w, b, stride, pad), functional.conv2d(
            variance, w * w, None, stride, pad
        )

    def forward(self, x: torch.Tensor) -> Moments:
        if self.network == "mlp":
            x = x.flatten(1)
            h = relu(*self.dense("a", x, torch.full_like(x, self.noise)))
            return self.dense("c", *relu(*self.dense("b", *h)))
        x = x.permute(0, 3, 1, 2)
        h = relu(*self.conv("a", 2, x, torch.full_like(x, self.noise)))
        h = relu(*maxpool(*self.conv("b", 1, *h)))
        return self.dense("d", *relu(*self.dense("c", *(part.permute(0, 2, 3, 1).flatten(1) for part in h))))

    def loss(self, x: np.ndarray, y: np.ndarray) -> torch.Tensor:
        mean, variance = (part.double() for part in self.forward(torch.from_numpy(x)))
        log_m = mean.log_softmax(1)
        scale = self.c1 + self.c2 * (log_m.exp() * (variance + 1e-4)).sum(1).sqrt()
        log_alpha = log_m - scale.log()[:, None]
        alpha = log_alpha.exp()
        classes = mean.shape[1]
        target = (functional.one_hot(torch.from_numpy(y), classes) + self.smoothing) / (
            1 + classes * self.smoothing
        )
        each = torch.lgamma(alpha + 1) - log_alpha - (alpha - 1) * target.log()
        return (each.sum(1) - torch.lgamma(1 / scale)).mean()

    def epoch(self, examples: Examples, batch: int) -> None:
        for rows in np.random.default_rng(0).permutation(len(examples)).reshape(-1, batch):
            self.optimiser.zero_grad()
            self.loss(examples.x[rows], examples.y[rows]).backward()
            self.optimiser.step()
