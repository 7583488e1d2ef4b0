"""Transfer methods. Each factory takes its hyperparameters, and returns a `Method`.

All also take those of `Hyperparameters`, such as `warmup` and `alignment_weight`.
"""

from bearing_jax.methods.anchored import anchored
from bearing_jax.methods.cdan import cdan
from bearing_jax.methods.dann import dann
from bearing_jax.methods.dbda import dbda
from bearing_jax.methods.ddtln import ddtln
from bearing_jax.methods.fine_tuning import fine_tuned, finetune
from bearing_jax.methods.groupdro import groupdro
from bearing_jax.methods.jmmd import jmmd
from bearing_jax.methods.lmmd import lmmd
from bearing_jax.methods.marginal import by_distance, coral, mcfm, mmd
from bearing_jax.methods.mcc import mcc
from bearing_jax.methods.mcd import mcd
from bearing_jax.methods.mdd import mdd
from bearing_jax.methods.mean_teacher import mean_teacher
from bearing_jax.methods.method import Batch, Method
from bearing_jax.methods.mfsan import mfsan
from bearing_jax.methods.mixstyle import mixstyle
from bearing_jax.methods.osbp import osbp
from bearing_jax.methods.pada import pada
from bearing_jax.methods.shot import shot
from bearing_jax.methods.supervised import adabn, source_only
from bearing_jax.methods.terms import after_warmup, aligned, classification, ramp, reversed_gradient
from bearing_jax.methods.vrex import vrex
from bearing_jax.models.network import Outputs

__all__ = [
    "Batch",
    "Method",
    "Outputs",
    "adabn",
    "after_warmup",
    "aligned",
    "anchored",
    "by_distance",
    "cdan",
    "classification",
    "coral",
    "dann",
    "dbda",
    "ddtln",
    "fine_tuned",
    "finetune",
    "groupdro",
    "jmmd",
    "lmmd",
    "mcc",
    "mcd",
    "mcfm",
    "mdd",
    "mean_teacher",
    "mfsan",
    "mixstyle",
    "mmd",
    "osbp",
    "pada",
    "ramp",
    "reversed_gradient",
    "shot",
    "source_only",
    "vrex",
]
