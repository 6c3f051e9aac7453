"""One take, or one performance, against another performance's range, syllable by syllable.

Timing and length are in matras and pitch is relative to each tonic, so tempo and key drop out.
"""

import numpy as np
import polars as pl

from assets.expression.nlss import nlss_matrix
from assets.expression.pairs import shape
from assets.notation.swar import parse_swars
from assets.syllables.paa import Floats

_NOTICEABLE_MATRAS = 0.05
_NOTICEABLE_LENGTH_MATRAS = 0.25
_NOTICEABLE_NLSS = 0.1
_NOTICEABLE_CENTS = 50
_POINTS = 20


def compare(subject: pl.DataFrame, reference: pl.DataFrame) -> pl.DataFrame:
    """One row per syllable of the subject, from frames of `read_takes` with `length_matras`."""
    rows = []
    for own in subject.sort("position").partition_by("position"):
        others = reference.filter(position=own["position"][0])
        timing_gap, timing = _against_range(
            _deviations(own), _deviations(others), "earlier", "later", _NOTICEABLE_MATRAS
        )
        lengths = own["length_matras"].to_numpy(), others["length_matras"].to_numpy()
        _, length = _against_range(*lengths, "shorter", "longer", _NOTICEABLE_LENGTH_MATRAS)
        nearest, nlss, pitch = _against_shapes(own, others)
        findings = "; ".join(filter(None, (timing, length, pitch)))
        usual = f"in or near the range of the {_takes(len(others))}"
        rows.append(
            {
                "position": own["position"][0],
                "n": len(own),
                "n_reference": len(others),
                "outside_range_matras": timing_gap,
                "nearest_repetition": nearest,
                "nearest_nlss": nlss,
                "differs": bool(findings),
                "statement": findings or (usual if len(others) else "not sung in the reference"),
            }
        )
    return pl.DataFrame(rows, infer_schema_length=None)


def _deviations(takes: pl.DataFrame) -> Floats:
    return takes["deviation_beats"].filter(~takes["displaced"]).drop_nulls().to_numpy()


def _takes(count: int) -> str:
    return f"{count} take{'' if count == 1 else 's'}"


def _against_range(
    own: Floats, others: Floats, less: str, more: str, noticeable: float
) -> tuple[float | None, str]:
    if not len(own) or not len(others):
        return None, ""
    value = float(np.median(own))
    gap = value - float(np.clip(value, others.min(), others.max()))
    if abs(gap) < noticeable:
        return gap, ""
    typically = "typically " if len(own) > 1 else ""
    whom = f"any of the {_takes(len(others))}" if len(others) > 1 else "the one take"
    amount = f"{abs(gap):.{1 if abs(gap) >= 0.095 else 2}f} matra"
    return gap, f"{typically}{amount} {more if gap > 0 else less} than {whom}"


def _against_shapes(
    own: pl.DataFrame, others: pl.DataFrame
) -> tuple[int | None, float | None, str]:
    """Unusual is further from the nearest take than the takes ever are from their own nearest."""
    own, others = own.drop_nulls("paa"), others.drop_nulls("paa")
    if own.is_empty() or others.is_empty():
        return None, None, ""
    texts = [*own["paa"], *others["paa"]]
    strings = [np.array([swar.semitones for swar in parse_swars(text) if swar]) for text in texts]
    matrix = nlss_matrix(strings)
    across, among = matrix[: len(own), len(own) :], matrix[len(own) :, len(own) :]
    middle = int(across.min(axis=1).argsort()[len(own) // 2])
    nearest, nlss = int(across[middle].argmin()), float(across[middle].min())
    usual = np.sort(among)[:, 1].max() if len(others) > 1 else 0.0
    statement = ""
    if nlss > usual + _NOTICEABLE_NLSS:
        a, b = (
            shape(t["cents"][i].to_numpy(), _POINTS) for t, i in ((own, middle), (others, nearest))
        )
        gap_cents = float(np.mean(a - b))
        statement = f"a pitch shape unlike the {_takes(len(others))}"
        if abs(gap_cents) > _NOTICEABLE_CENTS:
            direction = "above" if gap_cents > 0 else "below"
            statement += f", lying {abs(gap_cents):.0f} cents {direction} the nearest"
    return others["repetition"][nearest], nlss, statement
