"""A machine's severity in words."""

from bearing_jax.diagnosis.severity import Carrier, Severity

_MEANINGS = {
    "A": "as when new",
    "B": "fit for long running",
    "C": "unfit for long running",
    "D": "enough to do damage",
}
_CARRIERS = {
    Carrier.ONCE: "mostly at shaft speed (1x), as from unbalance",
    Carrier.TWICE: "mostly at twice shaft speed (2x), as from misalignment",
    Carrier.HARMONICS: "at many harmonics of shaft speed, as from looseness",
}
_CHECKS = {
    Carrier.ONCE: "Check the rotor for build-up or lost material, and balance it.",
    Carrier.TWICE: "Check the alignment and the coupling.",
    Carrier.HARMONICS: "Check the feet, the bolts and the fits.",
}


def sentence(severity: Severity) -> str:
    words = f"it shakes at {severity.velocity_mm_s:.3g} mm/s"
    if severity.zone is None:
        return words
    any_class = "" if severity.machine_class else " even for the largest machines"
    words += f": zone {severity.zone}{any_class}, {_MEANINGS[severity.zone]}"
    return f"{words}; {carrier(severity)}" if severity.is_rough else words


def carrier(severity: Severity) -> str:
    if severity.carrier in _CARRIERS:
        return _CARRIERS[severity.carrier]
    strongest = f"strongest at {severity.strongest_hz:.4g} Hz"
    return f"{strongest}, and not mainly at 1x or 2x" if severity.carrier else strongest


def next_step(severity: Severity) -> str:
    """For a machine in zone C or D."""
    urgency = "Reduce the vibration now, or stop." if severity.zone == "D" else "Plan a remedy."
    check = _CHECKS.get(severity.carrier or Carrier.OTHER)
    return f"{urgency} {check or f'Find what runs at {severity.strongest_hz:.4g} Hz.'}"
