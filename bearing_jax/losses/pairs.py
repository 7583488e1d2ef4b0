"""Sums over all pairs of rows, in bounded memory: the engine under every kernel loss."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bearing_jax import backend
from bearing_jax.barrier import barrier
from bearing_jax.losses.features import exact_matmul, transposed

Term = Callable[[jax.Array, Any, Any, Any], Any]


def pair_sums(term: Term, rows: jax.Array, tags: Any, constants: Any) -> Any:
    """Sums `term(distances, left_tags, right_tags, constants)` over all ordered pairs of rows.

    Args:
      term: maps a block of squared distances to a tree of blocks, element by element. It must be
        symmetric in the two tags, and zero where a row's tags are all zero.
      rows: (n, d), centred. The only argument that has derivatives, of any order.
      tags: a tree of (n,) arrays, which `term` sees as a column and as a row.
      constants: a tree of arrays, passed on as it is.

    Returns:
      A tree of scalars.
    """
    return _sums(term, rows, *jax.lax.stop_gradient((tags, constants)))


def pair_gradient(term: Term, rows: jax.Array, tags: Any, constants: Any) -> jax.Array:
    """The gradient of `pair_sums` for a term of one block, with no distance kept between tiles."""
    tiles, pairs = _split(rows, tags)
    blocks = tiles[0]

    def slopes(pair: jax.Array | tuple[int, int]) -> jax.Array:
        distances, left, right = _tile(tiles, pair)
        _, change = jax.jvp(
            lambda d: term(d, left, right, constants), (distances,), (jnp.ones_like(distances),)
        )
        return barrier(4 * change)

    def of_rows(slope: jax.Array, own: jax.Array, other: jax.Array) -> jax.Array:
        return slope.sum(1, keepdims=True) * own - exact_matmul(slope, other)

    def add_tile(gradient: jax.Array, pair: jax.Array) -> tuple[jax.Array, None]:
        slope, (i, j) = slopes(pair), pair
        gradient = gradient.at[i].add(of_rows(slope, blocks[i], blocks[j]))
        mirrored = jax.lax.cond(
            i == j,
            lambda: jnp.zeros_like(blocks[0]),
            lambda: of_rows(transposed(slope), blocks[j], blocks[i]),
        )
        return gradient.at[j].add(mirrored), None

    if len(pairs) == 1:
        return of_rows(slopes((0, 0)), rows, rows)
    gradient, _ = jax.lax.scan(add_tile, jnp.zeros_like(blocks), jnp.asarray(pairs))
    return gradient.reshape(-1, rows.shape[1])[: len(rows)]


@functools.partial(jax.custom_jvp, nondiff_argnums=(0,))
def _sums(term: Term, rows: jax.Array, tags: Any, constants: Any) -> Any:
    def tile_sums(pair: jax.Array | tuple[int, int]) -> Any:
        distances, left, right = _tile(tiles, pair)
        blocks = term(distances, left, right, constants)
        # Or a CPU's library would take over the sum with its operands, and write out each of them.
        return jax.tree.map(lambda block: barrier(block).sum(), blocks)

    tiles, pairs = _split(rows, tags)
    if len(pairs) == 1:
        return tile_sums((0, 0))
    # A tile above the diagonal also stands for its mirror image.
    copies = np.where(pairs[:, 0] == pairs[:, 1], 1, 2).astype(rows.dtype)
    return jax.tree.map(lambda sums: (sums * copies).sum(), jax.lax.map(tile_sums, pairs))


@_sums.defjvp
def _sums_jvp(term: Term, primals: Any, tangents: Any) -> tuple[Any, Any]:
    """The gradient is made of JAX's own operations, so it can be differentiated in turn."""
    sums = _sums(term, *primals)
    structure: Any = jax.tree.structure(sums)

    def change(leaf: int) -> jax.Array:
        gradient = pair_gradient(lambda *block: jax.tree.leaves(term(*block))[leaf], *primals)
        return (gradient * tangents[0]).sum()

    return sums, structure.unflatten(map(change, range(structure.num_leaves)))


def _split(rows: jax.Array, tags: Any) -> tuple[Any, np.ndarray]:
    """Cuts the rows into equal zero-padded blocks, and lists the block pairs to visit."""
    count = -(-len(rows) // backend.detect().pair_tile)
    size = -(-len(rows) // count)

    def blocks(array: jax.Array) -> jax.Array:
        padding = [(0, count * size - len(array))] + [(0, 0)] * (array.ndim - 1)
        return jnp.pad(array, padding).reshape(count, size, *array.shape[1:])

    tiles = jax.tree.map(blocks, (rows, jnp.square(rows).sum(1), tags))
    return tiles, np.stack(np.triu_indices(count), axis=1)


def _tile(tiles: Any, pair: jax.Array | tuple[int, int]) -> tuple[jax.Array, Any, Any]:
    (rows, norms, tags), (i, j) = tiles, pair
    distances = norms[i][:, None] + norms[j][None] - 2 * exact_matmul(rows[i], rows[j].T)
    # Rounding leaves a row some way from itself, which a narrow kernel would magnify.
    is_self = jnp.eye(len(distances), dtype=bool) & (i == j)
    left = jax.tree.map(lambda tag: tag[i][:, None], tags)
    right = jax.tree.map(lambda tag: tag[j][None], tags)
    return jnp.where(is_self, 0, jnp.maximum(distances, 0)), left, right
