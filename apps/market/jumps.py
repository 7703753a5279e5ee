"""Tells a crash from a split that nobody listed, and both from a source's mistake.

A crash is wild: a wide range, a flood of money or rough days after it. A split or a mistake is a
huge gap between ordinary days, and a split's is near a round ratio.
"""

from dataclasses import dataclass
from enum import Enum, auto
from math import log

import numpy as np

from apps.market.quotes import CLOSE, HIGH, LOW, MARK, OPEN, VOLUME, Floats, Mask, Piece, median

SUSPECT, HUGE = log(1.4), log(1.8)
MARKED = log(1.04)  # Where B3 flags an event, a gap this small already tells its size.
WHOLE_RATIOS = (1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 80, 100, 200, 500, 1000)
BONUS_RATIOS = (1.05, 1.1, 1.15, 1.2, 1.25, 1.3, 4 / 3, 1.4, 2.5)
LONGEST_SPIKE = 3
BEFORE, AFTER = 20, 5
LONG_HALT = np.timedelta64(30, "D")


class Verdict(Enum):
    REAL = auto()
    SPLIT = auto()
    FALSE = auto()


@dataclass(frozen=True, slots=True)
class Jump:
    row: int
    verdict: Verdict
    ratio: float  # The price before over the price after.


def round_ratio(
    ratio: float, within: float, among: tuple[float, ...] = WHOLE_RATIOS
) -> float | None:
    size = abs(log(ratio))
    if size < log(min(among)) - within:
        return None
    nearest = min(among, key=lambda each: abs(log(each) - size))
    if abs(log(nearest) - size) > within:
        return None
    return nearest if ratio > 1 else 1 / nearest


def find_spikes(piece: Piece, expected: Floats) -> Mask:
    """Up to three days far from both neighbours, which are near each other.

    `expected` is, for each row but the first, the close before it less that day's events.
    """
    moves = np.log(piece.bars[1:, CLOSE] / expected)
    spikes = np.zeros(len(piece.days), bool)
    for start in np.flatnonzero(np.abs(moves) > HUGE).tolist():
        if spikes[start] or _is_a_tick_or_two(piece, start + 1, expected):
            continue
        back = np.abs(np.cumsum(moves[start : start + LONGEST_SPIKE + 1])) < 0.15
        if back.any() and abs(moves[start + back.argmax()]) > HUGE:
            spikes[start + 1 : start + 1 + back.argmax()] = True
    return spikes


def find_jumps(piece: Piece, expected: Floats, explained: set[int]) -> list[Jump]:
    """`explained` holds the rows that have a listed split."""
    bars = piece.bars
    gaps, moves = np.log(bars[1:, OPEN] / expected), np.log(bars[1:, CLOSE] / expected)
    marked = (bars[1:, MARK] > bars[:-1, MARK]) & (np.abs(gaps) > MARKED)
    jumps = []
    for row in (np.flatnonzero((np.abs(moves) > SUSPECT) | marked) + 1).tolist():
        before = float(expected[row - 1])
        ratios = before / float(bars[row, OPEN]), before / float(bars[row, CLOSE])
        if marked[row - 1] and row not in explained:
            ratio = _nearest(ratios, 0.03, WHOLE_RATIOS + BONUS_RATIOS) or _nearest(ratios, 0.15)
            jumps.append(Jump(row, Verdict.SPLIT, ratio or round(ratios[0], 4) or ratios[0]))
        elif abs(moves[row - 1]) > SUSPECT and not _is_a_tick_or_two(piece, row, expected):
            jump = _judge(piece, row, ratios, np.abs(moves))
            if row in explained and jump.verdict is not Verdict.REAL and abs(log(ratios[1])) < HUGE:
                continue
            jumps.append(jump)
    return jumps


def _nearest(
    ratios: tuple[float, float], within: float, among: tuple[float, ...] = WHOLE_RATIOS
) -> float | None:
    return round_ratio(ratios[0], within, among) or round_ratio(ratios[1], within, among)


def _is_a_tick_or_two(piece: Piece, row: int, expected: Floats) -> bool:
    close = piece.bars[row, CLOSE]
    return bool(close >= 0.01 <= expected[row - 1] and abs(close - expected[row - 1]) < 0.035)


def _judge(piece: Piece, row: int, ratios: tuple[float, float], sizes: Floats) -> Jump:
    bars, real = piece.bars, Jump(row, Verdict.REAL, ratios[1])
    gap, past = abs(log(ratios[0])), slice(max(0, row - BEFORE), row)
    if gap < SUSPECT or piece.days[row] - piece.days[row - 1] > LONG_HALT:
        return real
    ranges, turnover = np.log(bars[:, HIGH] / bars[:, LOW]), bars[:, VOLUME] * bars[:, CLOSE]
    after = sizes[row : row + AFTER]
    # Each sign is 1 where an ordinary day ends.
    wildness = max(
        ranges[row] / max(0.1, 2 * median(ranges[past])),
        median(after) / max(0.05, 2.5 * median(sizes[past.start : row - 1])),
        # A split multiplies the shares traded, and a grouping often the money.
        min(
            each[row] / (4 * (median(each[past]) or np.inf)) for each in (turnover, bars[:, VOLUME])
        ),
    )
    if gap < HUGE:  # Ordinary crashes are this big, so a 3-for-2 must be beyond doubt.
        ratio = round_ratio(ratios[0], 0.02) if wildness < 0.5 and ranges[row] else None
        return Jump(row, Verdict.SPLIT, ratio) if ratio else real
    if wildness > 1:
        return real
    if ratio := _nearest(ratios, 0.04 if piece.official else 0.06):
        return Jump(row, Verdict.SPLIT, ratio)
    seen_enough = ranges[row] > 0 or len(after) >= 3
    return Jump(row, Verdict.FALSE, ratios[0]) if seen_enough and not piece.official else real
