"""Unscaled single-head attention that never holds a whole batch's scores."""

import functools
from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.barrier import barrier
from bearing_jax.models import plain
from bearing_jax.models.kernels.memory import as_float, in_chunks, matmul, pack, swapped
from bearing_jax.models.mode import Mode

_CACHED_SCORES = 2**19
_HELD_SCORES = 2**26
_LONGEST_WHOLE = 1280
_NARROW_HEAD = 8
_WIDEST_FUSED_HEAD = 128


def attend(query: jax.Array, key: jax.Array, value: jax.Array, mode: Mode) -> jax.Array:
    q, k, v = (a.astype(mode.dtype).reshape(-1, *a.shape[-2:]) for a in (query, key, value))
    width = v.shape[-1]
    if mode.kernels == "plain":
        q, k, v = (plain.rounded(a, mode.precision) for a in (q, k, v))
    if mode.kernels == "cudnn" and width % 8 == 0 and q.shape[-1] < width <= _WIDEST_FUSED_HEAD:
        out = _fused(q, k, v)
    elif mode.kernels == "cpu":
        out = _chunked(q, k, v, mode.precision)
    else:
        limit = _HELD_SCORES // q.shape[1] ** 2
        function = plain.attend if len(q) <= limit else jax.checkpoint(plain.attend)
        out = in_chunks(function, limit, q, k, v)
    return out.reshape(value.shape)


def _fused(query: jax.Array, key: jax.Array, value: jax.Array) -> jax.Array:
    """cuDNN wants an even length, and one width for all three. Zeros add nothing to a score."""
    _, length, width = value.shape
    query, key, value = (
        jnp.pad(a, ((0, 0), (0, length % 2), (0, width - a.shape[-1]))) for a in (query, key, value)
    )
    if length % 2:  # A spare column gives the added key a score that no query attends to.
        query, key = query.at[..., -1].set(1), key.at[:, -1, -1].set(-(2.0**15))
    heads = (a[:, :, None] for a in (query, key, value))
    return jax.nn.dot_product_attention(*heads, scale=1.0, implementation="cudnn")[:, :length]


def _scores(keys: jax.Array, queries: jax.Array, precision: str) -> jax.Array:
    """(..., length, width) and (..., width, length) to a row per key and a column per query."""
    if keys.shape[-1] > _NARROW_HEAD:
        return matmul(pack(keys, precision), pack(queries, precision))
    # A few multiply-adds fuse into the loop that reads them; a product would write them all out.
    products = (keys[..., i, None] * queries[..., None, i, :] for i in range(keys.shape[-1]))
    return functools.reduce(jnp.add, products)


@functools.partial(jax.custom_vjp, nondiff_argnums=(3,))
def _chunked(query: jax.Array, key: jax.Array, value: jax.Array, precision: str) -> jax.Array:
    return _forward(query, key, value, precision)[0]


def _forward(query: jax.Array, key: jax.Array, value: jax.Array, precision: str) -> tuple[Any, Any]:
    def chunk(keys: jax.Array, queries: jax.Array, values: jax.Array) -> tuple[jax.Array, ...]:
        keys, queries, values = map(barrier, (keys, queries, values))
        scores = barrier(_scores(keys, queries, precision))
        peak = barrier(scores.max(-2, keepdims=True))
        return matmul(values, pack(jnp.exp(scores - peak), precision)), peak

    def long_chunk(keys: jax.Array, queries: jax.Array, values: jax.Array) -> Any:
        """One window's scores would not stay in cache, so take some of its queries at a time."""

        def some(part: jax.Array) -> list[jax.Array]:
            results = chunk(keys, swapped(part.swapaxes(0, 1)), values)
            return [jnp.moveaxis(barrier(each), -1, 0) for each in results]

        results = in_chunks(some, _CACHED_SCORES // length, jnp.moveaxis(queries, -1, 0))
        return [jnp.moveaxis(each, 0, -1) for each in results]

    length = key.shape[1]
    function = long_chunk if length > _LONGEST_WHOLE else chunk
    # A row of ones among the values makes the product sum the weights too.
    values = jnp.pad(swapped(value), ((0, 0), (0, 1), (0, 0)), constant_values=1)
    queries = swapped(query)
    limit = _CACHED_SCORES // length**2
    sums, peak = in_chunks(function, limit, key, queries, pack(values, precision))
    out = swapped(sums[:, :-1] / sums[:, -1:])
    return out, (query, queries, key, pack(value, precision), out, peak + jnp.log(sums[:, -1:]))


def _backward(precision: str, saved: Any, cotangent: jax.Array) -> tuple[jax.Array, ...]:
    """Computes the weights again, and arranges every product so that no scores are transposed.

    `ct` is the cotangent, and an array named `across` has its positions along the last axis.
    """

    def chunk(*arrays: jax.Array) -> tuple[jax.Array, ...]:
        keys, queries, log_total, mean_ct, q, keys_across, v, ct, ct_across = map(barrier, arrays)
        weights = jnp.exp(_scores(keys, queries, precision) - log_total)
        weights = barrier(as_float(pack(weights, precision)))
        slopes = pack(weights * (matmul(v, ct_across) - mean_ct), precision)
        return matmul(keys_across, slopes), matmul(slopes, q), matmul(weights, ct)

    query, queries, key, v, out, log_total = saved
    mean_ct = (cotangent * out).sum(-1)[:, None]
    q, k, ct = (pack(a, precision) for a in (query, key, cotangent))
    arrays = key, queries, log_total, mean_ct, q, swapped(k), v, ct, swapped(ct)
    limit = _CACHED_SCORES // key.shape[1] ** 2
    across, key_gradient, value_gradient = in_chunks(chunk, limit, *arrays)
    return swapped(across), key_gradient, value_gradient


_chunked.defvjp(_forward, _backward)
