"""Error ratios before and after a code, and their prediction from a histogram."""

from collections.abc import Iterable

from .._generated import fec as _c
from .._generated.fec import Code, ErrorRatios, Metric, Prediction
from ._codes import resolve


def error_ratios(code: Code | str, pre_fec_ber: float) -> ErrorRatios:
    """The residual error ratios, if errors are independent. With bursts, use `predict`.

    The figures are exact, except the staircase code's, which come from simulation.
    """
    return _c.error_ratios_at(resolve(code)[0], pre_fec_ber)


def threshold(
    code: Code | str,
    *,
    post_fec_ber: float | None = None,
    codeword_error_ratio: float | None = None,
) -> float:
    """The highest pre-FEC BER that meets the target, or both if two are given."""
    targets = {Metric.POST_FEC_BER: post_fec_ber, Metric.CODEWORD_ERROR_RATIO: codeword_error_ratio}
    code = resolve(code)[0]
    bers = [_c.threshold(code, kind, most) for kind, most in targets.items() if most is not None]
    if not bers:
        raise TypeError("give post_fec_ber or codeword_error_ratio")
    return min(bers)


def ber_limit(code: Code | str) -> float:
    """The `threshold` for a post-FEC BER of 1e-15."""
    return _c.ber_limit(resolve(code)[0])


def predict(
    code: Code | str,
    bins: Iterable[int],
    uncorrectable: int | None = None,
    *,
    ways: int | None = None,
    frame_len: int = 80,
) -> Prediction:
    """Predicts a Reed-Solomon code's failures from its error-bin histogram.

    `bins[i]` counts the codewords in which i symbols were corrected. Bins past the end are unknown,
    so give the zeros too. Give the `uncorrectable` count of the same interval if you have it. Each
    frame takes `frame_len` bytes of message, and the default gives the figure that SONiC reports.
    """
    return _c.predict(*resolve(code, ways), bins, uncorrectable, frame_len)
