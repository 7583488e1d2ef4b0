"""Unscaled single-head attention that never holds a whole batch's scores."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.backend import Backend
from bearing_jax.models.kernels.products import matmul, swapped

_NARROW_HEAD = 8
_WIDEST_FUSED_HEAD = 128


def attend(query: jax.Array, key: jax.Array, value: jax.Array, backend: Backend) -> jax.Array:
    """softmax(query key^T) value, for arrays of shape (..., length, width)."""
    q, k, v = (a.astype(backend.dtype).reshape(-1, *a.shape[-2:]) for a in (query, key, value))
    width = v.shape[-1]
    if backend.fused_attention and width % 8 == 0 and width <= _WIDEST_FUSED_HEAD:
        # cuDNN wants one width for all three, and zeros add nothing to a score.
        q, k = (jnp.pad(a, ((0, 0), (0, 0), (0, width - a.shape[-1]))) for a in (q, k))
        heads = (a[:, :, None] for a in (q, k, v))
        out = jax.nn.dot_product_attention(*heads, scale=1.0, implementation="cudnn")
    else:
        out = _chunked(q, k, v, max(backend.attention_scores // q.shape[1] ** 2, 1))
    return out.reshape(value.shape)


def _in_chunks(function: Callable[..., Any], limit: int, *arrays: jax.Array) -> Any:
    """Applies a function of one window to all of them, at most `limit` at a time."""
    windows = len(arrays[0])
    if windows <= limit:
        return jax.vmap(function)(*arrays)
    size = max(size for size in range(1, limit + 1) if windows % size == 0)
    return jax.lax.map(
        lambda chunk: function(*chunk), arrays, batch_size=size if size > 1 else None
    )


def _scores(query: jax.Array, key: jax.Array) -> jax.Array:
    keys = swapped(key)
    if query.shape[1] > _NARROW_HEAD:
        return matmul(query, keys)
    # A few multiply-adds fuse into the loop that reads them; a product would write them all out.
    query, keys = jax.lax.optimization_barrier(
        (query.astype(jnp.float32), keys.astype(jnp.float32))
    )
    return functools.reduce(jnp.add, (query[:, i, None] * keys[None, i] for i in range(len(keys))))


@functools.partial(jax.custom_vjp, nondiff_argnums=(3,))
def _chunked(query: jax.Array, key: jax.Array, value: jax.Array, limit: int) -> jax.Array:
    return _forward(query, key, value, limit)[0]


def _forward(query: jax.Array, key: jax.Array, value: jax.Array, limit: int) -> tuple[Any, Any]:
    def one_window(q: jax.Array, k: jax.Array, v: jax.Array) -> tuple[jax.Array, jax.Array]:
        scores = _scores(q, k)
        peak = scores.max(1, keepdims=True)
        weights = jnp.exp(scores - peak).astype(v.dtype)
        total = weights.sum(1, keepdims=True, dtype=jnp.float32)
        return matmul(weights, v) / total, peak + jnp.log(total)

    out, log_total = _in_chunks(one_window, limit, query, key, value)
    return out, (query, key, value, out, log_total)


def _backward(limit: int, saved: Any, cotangent: jax.Array) -> tuple[jax.Array, ...]:
    def one_window(*arrays: jax.Array) -> tuple[jax.Array, ...]:
        q, k, v, log_total, pull, mean_pull = arrays
        weights = jnp.exp(_scores(q, k) - log_total).astype(v.dtype)
        slopes = (weights * (matmul(pull, swapped(v)) - mean_pull)).astype(v.dtype)
        # Transposing the narrow operand and the result spares transposing the scores.
        gradients = (
            matmul(slopes, k),
            matmul(swapped(q), slopes).T,
            matmul(swapped(pull), weights).T,
        )
        return tuple(gradient.astype(v.dtype) for gradient in gradients)

    query, key, value, out, log_total = saved
    mean_pull = (cotangent * out).sum(-1, keepdims=True)
    pull = cotangent.astype(value.dtype)
    return _in_chunks(one_window, limit, query, key, value, log_total, pull, mean_pull)


_chunked.defvjp(_forward, _backward)
