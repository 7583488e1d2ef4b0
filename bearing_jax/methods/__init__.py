"""Transfer methods. Each factory takes its hyperparameters, and returns a `Method`.

All also take those of `Hyperparameters`, such as `warmup` and `alignment_weight`.
"""

from bearing_jax.methods.anchored import anchored
from bearing_jax.methods.cdan import cdan
from bearing_jax.methods.dann import dann
from bearing_jax.methods.dbda import dbda
from bearing_jax.methods.ddtln import ddtln
from bearing_jax.methods.fine_tuning import fine_tuned, finetune
from bearing_jax.methods.jmmd import jmmd
from bearing_jax.methods.lmmd import lmmd
from bearing_jax.methods.marginal import by_distance, coral, mcfm, mmd
from bearing_jax.methods.mcc import mcc
from bearing_jax.methods.method import Batch, Method
from bearing_jax.methods.supervised import adabn, source_only
from bearing_jax.methods.terms import after_warmup, aligned, classification, ramp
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
    "jmmd",
    "lmmd",
    "mcc",
    "mcfm",
    "mmd",
    "ramp",
    "source_only",
]
