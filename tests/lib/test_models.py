"""Whole models train, repeatably, and can be attacked."""

import threading

import numpy as np
import pytest
from lib.differences import assert_gradient
from numpy.testing import assert_allclose

from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.workspace import Workspace

random = np.random.default_rng(0)
LABELS = random.integers(0, 3, 96)
# Each class is a bright band at its own height.
IMAGES = (
    0.3 * random.random((96, 8, 8, 1)) + 0.6 * (np.arange(8) // 3 == LABELS[:, None])[..., None, None]
).astype(np.float32)
BANDS = {"x": IMAGES, "y": LABELS}
PAIRS = {"x": random.normal(size=(2, 4, 4, 2)), "y": random.normal(size=(2, 4, 4, 2))}
QUICK = '["epochs":10 "batch":16 "rate":0.003 "quiet":$t]'
CLASSIFIERS = ["plain,softmax", "dropout,softmax", "probout,dirichlet", "adf,dirichlet"]


@pytest.fixture(scope="module")
def scope():
    return Workspace().scope("models", "attacks")


@pytest.mark.parametrize("network", ["mlp", "convnet"])
@pytest.mark.parametrize("method", CLASSIFIERS)
def test_every_classifier_learns_in_32_bits(scope, network, method):
    model = scope.native(f"{QUICK} train [{network},{method} d]", d=BANDS)
    m = scope.run("model predict x", model=model, x=IMAGES)
    assert_allclose(m.sum(axis=1), 1)
    assert (m.argmax(axis=1) == LABELS).mean() > 0.95
    assert scope.run("•float model.p", model=model) == 32


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (f"{network},{method},dirichlet", BANDS)
        for network in ("mlp", "convnet")
        for method in ("probout", "adf")
    ]
    + [
        (f"flownet,{method},{output}", PAIRS)
        for method in ("probout", "adf")
        for output in ("gaussian", "laplace")
    ],
)
def test_gradient_of_a_whole_model_matches_finite_differences(scope, model, data):
    data = {"x": data["x"][:4].astype(float), "y": data["y"][:4]}
    started = scope.native(f"m←1 start [{model} d] ⋄ m.p←64 •float m.p ⋄ m", d=data)
    function = "{p←m.p ⋄ p.a.w←⍵ ⋄ [d.x d.y] (m objective) p}"
    assert_gradient(scope.run, function, scope.run("m.p.a.w", m=started), m=started, d=data)


def test_probout_learns_where_the_noise_is(scope):
    x = np.random.default_rng(1).uniform(-1, 1, (1000, 1))
    y = x + np.where(x > 0, 0.5, 0.05) * np.random.default_rng(2).normal(size=x.shape)
    mean, variance = scope.run(
        'm←["rate":0.01 "decay":$t "quiet":$t] train [curvenet,probout,gaussian d] ⋄ ⊃ m moments x',
        d={"x": x, "y": y},
        x=np.array([[-0.6], [0.6]]),
    )[..., 0]
    assert_allclose(mean, [-0.6, 0.6], atol=0.1)
    assert_allclose(np.sqrt(variance), [0.05, 0.5], rtol=0.35)


def test_adam_follows_the_published_update():
    p, gradients = random.normal(size=3), random.normal(size=(4, 3))
    found = Workspace().scope("training").run("↑ [p 0×p 0×p 0] {[0.1 ⍺⌷g] adam ⍵}/ 3 2 1 0", p=p, g=gradients)
    m = u = 0
    for t, g in enumerate(gradients, 1):
        m, u = 0.9 * m + 0.1 * g, 0.999 * u + 0.001 * g * g
        p = p - 0.1 * (m / (1 - 0.9**t)) / (np.sqrt(u / (1 - 0.999**t)) + 1e-8)
    assert_allclose(found, p, rtol=1e-12)


def test_the_seed_decides_the_result(scope):
    code = '(["epochs":1 "seed":seed "quiet":$t] train [mlp,dropout,softmax d]).p.c.w'
    first, again, other = (scope.run(code, seed=seed, d=BANDS) for seed in (3, 3, 4))
    assert (first == again).all()
    assert (first != other).any()


def test_a_model_leaves_the_workspaces_random_numbers_alone(scope):
    seed = '•prefs ["seed":5] ⋄ '
    use = 'm←["epochs":1 "quiet":$t] train [mlp,dropout,softmax d] ⋄ p←m predict d.x ⋄ '
    assert scope.run(seed + use + "¿0", d=BANDS) == scope.run(seed + "¿0")


def test_prediction_in_parts_keeps_the_order(scope):
    x = random.random((1100, 8, 8, 1)).astype(np.float32)
    parts, whole = scope.run("m←0 start [mlp,adf,dirichlet d] ⋄ ⊃[m predict x ; m expected x]", d=BANDS, x=x)
    assert_allclose(parts, whole, rtol=1e-4)


def test_training_shows_progress_and_can_be_interrupted():
    workspace = Workspace()
    workspace.load("models", record="test_models")
    workspace.assign(test_bands=BANDS)
    shown = []

    def show(output):
        shown.append(output.text)
        if len(shown) == 1:
            threading.Thread(target=workspace.interrupt).start()

    with pytest.raises(BplError, match="INTERRUPT"):
        workspace.run('test_models.(["epochs":5000] train [mlp,adf,dirichlet test_bands])', show)
    assert shown[0].startswith("adf model: epoch 1 of 5000, loss ")
    workspace.value('•ex¨["test_models" "test_bands"]')


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ('["epoch":2] train [mlp,plain,softmax d]', "no setting is called epoch"),
        ('["batch":0] train [mlp,plain,softmax d]', "at least 1"),
        ('train [mlp,adf,dirichlet ["train":d "test":d]]', "such as digits.train"),
        ('train [mlp,adf,dirichlet ["x":d.x]]', "inputs x and targets y"),
        ('["rate":1E30 "quiet":$t] train [mlp,adf,dirichlet d]', "lower the rate"),
        ("train [mlp,adf d]", "a network, a method and an output"),
        ('train [mlp,plain,softmax ["x":d.x "y":5↑d.y]]', "96 inputs but 5 targets"),
        ('train [mlp,plain,softmax ["x":d.x "y":d.y-1]]', "whole numbers, from 0"),
        ("train [mlp,probout,gaussian d]", "a row for each example"),
        ("(mlp,adf,dirichlet) predict d.x", "no parameters yet"),
    ],
)
def test_a_mistake_is_named(scope, code, message):
    with pytest.raises(BplError, match=message):
        scope.run(code, d=BANDS)


def test_fgsm_steps_by_the_sign_of_the_gradient_and_clips(scope):
    found = scope.run("0.2 ({+/⍵×1 ¯3 2 0} fgsm) 0.5 0.5 0.9 0.5")
    assert_allclose(found, [0.7, 0.3, 1, 0.5])


def test_pgd_stops_at_a_peak_inside_the_box_and_at_the_edge_otherwise(scope):
    found = scope.run("0.2 ({-+/(⍵-0.6 0.9)²} pgd) 0.5 0.5")
    assert_allclose(found, [0.6, 0.7], atol=0.051)
    assert found[1] == pytest.approx(0.7)


@pytest.mark.parametrize("loss", ["own", "crossentropy"])
def test_an_attack_raises_the_loss_that_it_aims_at(scope, loss):
    before, after = scope.run(
        f"m←{QUICK} train [mlp,adf,dirichlet d] ⋄ f←[m d.y]↣{loss} ⋄ [f d.x ; f 0.1 (f fgsm) d.x]", d=BANDS
    )
    assert after > before + 0.05
