"""Each method against its paper's equations, written out again without its helpers."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flax import nnx
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from scipy.stats import entropy

from bearing_jax import InputError, make_trainer, methods
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.losses import plain
from bearing_jax.methods import Outputs
from bearing_jax.methods.mixstyle import mix_styles
from bearing_jax.models.function import Function
from bearing_jax.models.network import Network
from bearing_jax.runs.registry import NETWORKS
from tests.methods.stand_ins import HEAD, WEIGHTS, Linear, batch_of, own_arrays
from tests.support import flat, quickly

RNG = np.random.default_rng(0)
XS, XT = (RNG.standard_normal((12, 5), "f4") + shift for shift in (0, np.float32(0.3)))
LABELS = np.arange(12, dtype="i4") % 3
DOMAINS = np.array([0] * 5 + [1] * 3 + [3] * 4)  # Of four, so one is absent.
PRESENT = (0, 1, 3)
RAMP = 2 / (1 + np.exp(-10)) - 1


def config_of(method):
    return Hyperparameters(margin=0, divisor=1, **method.hyperparameters)


def batch(state=(), xs=XS, xt=XT, head=HEAD):
    source, target, network = Outputs(xs @ head, xs), Outputs(xt @ head, xt), Linear(head)
    return batch_of(source, LABELS, target, 1.0, state, domains=DOMAINS, network=network)


def run(method, params=None, state=()):
    """The loss, what it logs, and its gradients for the target's features, the head and its own."""

    def loss(xt, head, params):
        return method.loss(batch(state, xt=xt, head=head), params, config_of(method))

    (value, logged), gradients = quickly(jax.value_and_grad(loss, (0, 1, 2), has_aux=True))(
        XT, HEAD, params
    )
    return float(value), logged, gradients


def updated(method, state, weights=WEIGHTS):
    return quickly(lambda: method.update_state(state, weights, batch(state), config_of(method)))()


def cross_entropy(logits, labels=LABELS):
    return -jax.nn.log_softmax(logits)[np.arange(len(logits)), labels]


def through(layers, x):
    for index in range(len(layers) // 2):
        x = x.clip(0) if index else x
        x = x @ layers[f"kernel{index}"] + layers[f"bias{index}"]
    return x


def close(found, expected):
    np.testing.assert_allclose(flat(found), flat(expected), rtol=2e-4, atol=2e-6)


SUPERVISED = np.asarray(cross_entropy(XS @ HEAD))


def test_the_student_is_drawn_to_a_teacher_that_is_the_mean_of_its_past():
    method, teacher = methods.mean_teacher(decay=0.9, noise=0.0), {"head.kernel": HEAD[::-1]}
    gaps = softmax(XT @ HEAD, 1) - softmax(XT @ HEAD[::-1], 1)
    imbalance = entropy(np.full(3, 1 / 3), softmax(XT @ HEAD, 1).mean(0))
    expected = SUPERVISED.mean() + RAMP * ((gaps**2).sum(1).mean() + 0.5 * imbalance)
    close(run(method, state=teacher)[0], expected)
    student = WEIGHTS._replace(params={"head.kernel": HEAD})
    close(updated(method, teacher, student), 0.9 * HEAD[::-1] + 0.1 * HEAD)


def test_mcd_s_classifiers_take_step_b_and_its_features_step_c():
    method = methods.mcd(feature_steps=3, balance=0.0)
    second, _ = own_arrays(method)

    def discrepancy(xt, head, second):
        return jnp.abs(jax.nn.softmax(xt @ head) - jax.nn.softmax(through(second, xt))).mean()

    def step_b(head, second):
        supervised = cross_entropy(XS @ head) + cross_entropy(through(second, XS))
        return supervised.mean() - discrepancy(XT, head, second)

    features, *classifiers = run(method, second)[2]
    close(classifiers, quickly(jax.grad(step_b, (0, 1)))(HEAD, second))
    close(features, 3 * quickly(jax.grad(discrepancy))(XT, HEAD, second))


def test_mcd_adds_the_divergence_from_equal_class_shares():
    second, _ = own_arrays(methods.mcd())
    light, heavy = (run(methods.mcd(balance=each), second)[0] for each in (0.0, 2.0))
    close(heavy, light + 2 * entropy(np.full(3, 1 / 3), softmax(XT @ HEAD, 1).mean(0)))


def test_mdd_s_adversary_raises_the_disparity_and_its_features_lower_it():
    method = methods.mdd()
    adversary, _ = own_arrays(method)

    def disparity(xt, adversary):
        source, target = (
            jax.nn.softmax(through(adversary, x))[np.arange(12), (seen @ HEAD).argmax(1)]
            for x, seen in ((XS, XS), (xt, XT))
        )
        return 4 * jnp.log(source).mean() + jnp.log(1 - target).mean()

    value, _, (features, _, own) = run(method, adversary)
    expected, gradients = quickly(jax.value_and_grad(disparity, (0, 1)))(XT, adversary)
    close(value, SUPERVISED.mean() - expected)
    close((features, -flat(own)), (0.1 * RAMP * gradients[0], gradients[1]))


def test_pada_weighs_each_source_class_by_the_target_s_predictions():
    method, shares = methods.pada(decay=0.9), np.array([0.6, 0.3, 0.1], "f4")
    critic = jax.device_get(own_arrays(method)[0])
    weights = np.array([1, 1 / 2, 1 / 6])[LABELS]
    source, target = (expit(through(critic, x)[:, 0]) for x in (XS, XT))
    domain = -(np.mean(weights * np.log(source)) + np.mean(np.log(1 - target))) / 2
    close(run(method, critic, jnp.asarray(shares))[0], (weights * SUPERVISED).mean() + domain)
    close(updated(method, shares), 0.9 * shares + 0.1 * softmax(XT @ HEAD, 1).mean(0))


def test_osbp_s_head_seeks_the_boundary_and_its_features_leave_it():
    def with_unknown(x, head):
        return x @ jnp.hstack([head, jnp.zeros((5, 1))])

    def adversarial(xt, head):
        unknown = jax.nn.softmax(with_unknown(xt, head))[:, -1]
        return -(0.3 * jnp.log(unknown) + 0.7 * jnp.log(1 - unknown)).mean()

    def of_head(head):
        return cross_entropy(with_unknown(XS, head)).mean() + adversarial(XT, head)

    features, head, _ = run(methods.osbp(boundary=0.3))[2]
    close(head, quickly(jax.grad(of_head))(HEAD))
    close(features, -quickly(jax.grad(adversarial))(XT, HEAD))


def test_shot_maximises_information_and_follows_two_rounds_of_centroids():
    method, shares = methods.shot(), softmax(XT @ HEAD, 1)
    unit, members = XT / np.linalg.norm(XT, axis=1, keepdims=True), shares
    for _ in range(2):
        centroids = members.T @ unit / members.sum(0)[:, None]
        members = np.eye(3)[cdist(unit, centroids, "cosine").argmin(1)]
    assert (members.argmax(1) != shares.argmax(1)).any()
    information = entropy(shares.mean(0)) - entropy(shares, axis=1).mean()
    expected = -information - 0.3 * (members * np.log(shares)).sum(1).mean()
    close(run(method, state=own_arrays(method)[1])[0], expected)
    assert [name for name, on in method.mask(WEIGHTS.params).items() if not on] == ["head.kernel"]


def test_mfsan_aligns_each_domain_in_its_own_space_and_teaches_the_head_the_mean_vote():
    method = methods.mfsan(num_domains=4)
    branches = jax.device_get(own_arrays(method)[0])

    @quickly
    def expected():
        supervised, distance, votes = 0, 0, []
        for domain in range(4):
            own, rows = jax.tree.map(lambda x, at=domain: x[at], branches), domain == DOMAINS
            source, target = (through(own["features"], x).clip(0) for x in (XS, XT))
            votes.append(jax.nn.softmax(through(own["classifier"], target)))
            if domain in PRESENT:
                supervised += cross_entropy(through(own["classifier"], source))[rows].mean() / 4
                widths = plain.default_bandwidths(source, target)
                distance += plain.mmd(source[rows], target, widths) / 4
        dissent = sum(abs(a - b).mean() for a, b in itertools.combinations(votes, 2)) / 6
        copying = -(sum(votes) / 4 * jax.nn.log_softmax(XT @ HEAD)).sum(1).mean()
        return supervised + RAMP * (distance + dissent) + SUPERVISED.mean() + copying

    close(run(method, branches)[0], expected())


def test_vrex_adds_the_variance_of_the_risks_of_the_domains_present():
    risks = np.array([SUPERVISED[each == DOMAINS].mean() for each in PRESENT])
    close(run(methods.vrex(beta=7, num_domains=4))[0], risks.mean() + 7 * risks.var())


def test_groupdro_raises_each_domain_s_share_by_its_risk_before_the_step():
    method, shares = methods.groupdro(0.5, num_domains=4), np.array([0.1, 0.2, 0.3, 0.4], "f4")
    risks = np.array([SUPERVISED[d == DOMAINS].mean() if d in PRESENT else 0 for d in range(4)])
    raised = shares * np.exp(0.5 * risks) / (shares @ np.exp(0.5 * risks))
    close(run(method, state=np.log(shares))[0], raised @ risks)
    close(np.exp(updated(method, np.log(shares))), raised)


@pytest.mark.parametrize("name", ["mmd", "coral"])
def test_between_sources_a_distance_is_its_mean_over_their_pairs(name):
    method = getattr(methods, name)(between_sources=True, num_domains=4)

    def found(xs):
        return method.loss(batch(xs=xs), {}, config_of(method))[1]["alignment"]

    def expected(xs):
        widths = (plain.default_bandwidths(xs[:1], xs[1:]),) if name == "mmd" else ()
        pairs = itertools.combinations((xs[each == DOMAINS] for each in PRESENT), 2)
        return sum(getattr(plain, name)(a, b, *widths) for a, b in pairs) / 3

    close(*(quickly(jax.value_and_grad(each))(XS) for each in (found, expected)))
    assert not method.adapts


def test_between_sources_the_critic_names_each_row_s_domain():
    method = methods.dann(between_sources=True, num_domains=4)
    critic = jax.device_get(own_arrays(method)[0])
    expected = cross_entropy(through(critic, XS), DOMAINS).mean()
    close(run(method, critic)[1]["alignment"], expected)


def test_mixstyle_keeps_a_window_s_content_and_mixes_its_style_with_another_domain_s():
    x = RNG.standard_normal((2, 50, 3), "f4") * np.float32([[[1]], [[3]]]) + np.float32([0, 1, 2])
    mixed = np.asarray(quickly(lambda: mix_styles(jax.random.key(0), x, jnp.arange(2), 2.0))())
    before, after = (np.hstack([each.mean(1), each.std(1)]) for each in (x, mixed))
    own = (after - before[::-1]) / (before - before[::-1])
    assert ((own > 0.01) & (own < 0.99)).all() and np.ptp(own, axis=1).max() < 1e-3
    content = [(e - e.mean(1, keepdims=True)) / e.std(1, keepdims=True) for e in (x, mixed)]
    np.testing.assert_allclose(*content, atol=1e-5)


@pytest.mark.parametrize("name", ["attenresnet18", "iarsn", "ddtln"])
def test_a_method_reaches_every_network_s_head_and_blocks(name):
    network = Network(lambda rngs: NETWORKS[name](3, width=2, rngs=rngs))
    weights = jax.tree.map(lambda x: RNG.uniform(0.1, 0.5, x.shape).astype("f4"), network.shapes)
    function, windows = Function(network, weights), RNG.standard_normal((4, 256), "f4")
    logits, features = quickly(lambda: function(windows))()
    close(function.head(features), logits)
    shapes = []
    jax.eval_shape(lambda: function(windows, after_block=lambda _, x: shapes.append(x.shape) or x))
    assert len(shapes) > 3 and all(len(each) == 3 and each[0] == 4 for each in shapes)


def test_a_mistaken_setting_gets_a_message():
    with pytest.raises(InputError, match="decay is 2; it must be from 0 to 1"):
        methods.mean_teacher(decay=2)
    with pytest.raises(InputError, match="Give it `num_domains`"):
        run(methods.vrex())
    with pytest.raises(InputError, match="no such block"):
        run(methods.mixstyle(blocks=(0, 9)))
    with pytest.raises(InputError, match="freezes the network's `head`"):
        make_trainer(nnx.Linear(1, 1, rngs=nnx.Rngs(0)), methods.shot(), optax.sgd(1))
    assert np.isnan(run(methods.vrex(num_domains=3))[0])
