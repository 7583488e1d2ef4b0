"""Adds how hard the machine shakes to a finding on its bearings, whatever that finding is."""

from dataclasses import replace

from bearing_jax.data.names import is_healthy
from bearing_jax.diagnosis import severity_words
from bearing_jax.diagnosis.severity import is_signal, severity
from bearing_jax.diagnosis.verdict import Finding
from bearing_jax.dsp.quality import rms


def with_levels(finding: Finding) -> Finding:
    recording, verdict = finding.recording, finding.verdict
    if recording is None:
        return finding
    if is_signal(recording.signal, recording.sample_rate):
        verdict = replace(verdict, rms=rms(recording.signal))
    if graded := severity(recording, finding.verdict.rpm):
        rough = [severity_words.sentence(graded)] if graded.is_rough else []
        verdict = replace(
            verdict,
            reasons=rough + verdict.reasons
            if is_healthy(verdict.verdict)
            else verdict.reasons + rough,
            velocity_mm_s=graded.velocity_mm_s,
            zone=graded.zone,
            peak_g=graded.peak_g,
            carrier=graded.carrier and graded.carrier.value,
        )
    return replace(finding, verdict=verdict, severity=graded)
