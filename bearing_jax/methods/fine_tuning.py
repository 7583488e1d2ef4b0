"""Fine-tuning, as in the IARSN paper: learn the source, then go on with a few labelled windows."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

from bearing_jax.errors import InputError
from bearing_jax.methods.method import Method
from bearing_jax.methods.supervised import source_only
from bearing_jax.models.network import Arrays


def finetune(
    frozen_blocks: Sequence[int] = (0, 1, 2), pretrain: bool = True, **shared: Any
) -> Method:
    """Without `pretrain`, it learns from the labelled target alone, and nothing is frozen."""
    own = dataclasses.replace(source_only(**shared), name="finetune")
    return fine_tuned(own, frozen_blocks, pretrain)


def fine_tuned(method: Method, frozen_blocks: Sequence[int], pretrain: bool) -> Method:
    """`method` as the second phase of fine-tuning."""
    first = dataclasses.replace(source_only(), hyperparameters=method.hyperparameters)
    mask = functools.partial(outside_blocks, frozen_blocks if pretrain else ())
    return dataclasses.replace(
        method, fine_tunes=True, mask=mask, after=first if pretrain else None
    )


def blocks_in(params: Arrays) -> list[int]:
    return sorted({int(name.split(".")[1]) for name in params if name.startswith("blocks.")})


def outside_blocks(frozen: Sequence[int], params: Arrays) -> dict[str, bool]:
    """A mask that spares those entries of a network's `blocks`. A `stem` belongs to block 0."""
    known = blocks_in(params)
    if not set(frozen) <= set(known):
        raise InputError(
            f"frozen_blocks is {tuple(frozen)}, and the network's blocks are {tuple(known)}."
        )
    starts = [f"blocks.{block}." for block in frozen]
    if 0 in frozen:
        starts.append("stem.")
    return {name: not name.startswith(tuple(starts)) for name in params}
