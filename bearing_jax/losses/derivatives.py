"""Gives every derivative to a loss whose fast form knows only its value and its gradient."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

Form = Callable[[Any, Any], Any]
"""A function of a tree of variables, and of constants that receive no gradient."""


def with_derivatives(
    value: jax.Array, variables: Any, constants: Any, *, gradient: Form, plain: Form
) -> jax.Array:
    """`value`, as a function of `variables`: `gradient` is its first derivative, and the scalar
    function `plain` gives all later ones. Neither is computed unless it is asked for."""

    @jax.custom_jvp
    def first(variables: Any, constants: Any) -> Any:
        return gradient(variables, constants)

    @first.defjvp
    def _(primals: Any, tangents: Any) -> Any:
        variables, constants = primals
        _, second = jax.jvp(lambda x: jax.grad(plain)(x, constants), (variables,), tangents[:1])
        return first(variables, constants), second

    @jax.custom_jvp
    def loss(variables: Any, constants: Any, value: jax.Array) -> jax.Array:
        return value

    @loss.defjvp
    def _(primals: Any, tangents: Any) -> Any:
        changes = jax.tree.map(lambda g, t: (g * t).sum(), first(*primals[:2]), tangents[0])
        return loss(*primals), jax.tree.reduce(jnp.add, changes)

    return loss(variables, *jax.lax.stop_gradient((constants, value)))
