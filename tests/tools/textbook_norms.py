"""The normalisations in long double."""

import numpy as np

EPS = {"layer_norm": 1e-5, "rms_norm": 1e-6, "normalize": 1e-12}


def normalise(op, x, axes, *, where=True, weights=1, bias=0, eps=None, scale=1, p=2):
    """Each output by its name."""
    eps = EPS.get(op) if eps is None else eps
    used = np.broadcast_to(where & ~np.isnan(x), x.shape)
    x = x.astype(np.longdouble) * scale

    def total(terms):
        return np.sum(terms, axes, keepdims=True, where=used)

    with np.errstate(all="ignore"):
        count, stats = total(np.ones_like(x)), {}
        if op == "layer_norm":
            stats["mean"] = total(x) / count
            stats["inverse_std"] = (total((x - stats["mean"]) ** 2) / count + eps) ** -0.5
            z = (x - stats["mean"]) * stats["inverse_std"]
        elif op == "rms_norm":
            stats["inverse_rms"] = (total(x * x) / count + eps) ** -0.5
            z = x * stats["inverse_rms"]
        elif op == "normalize":
            stats["length"] = total(abs(x) ** p) ** (1 / p)
            z = x / np.maximum(stats["length"], eps)
        else:
            z = x - np.log(total(np.exp(x)))
            z = np.exp(z) if op == "softmax" else z
    return {op: np.where(where, z * weights + bias, -np.inf if op == "log_softmax" else 0), **stats}
