"""Inline SVG. Only numbers and fixed words go in, and the page's style sheet colours it."""

import math
from collections.abc import Sequence

from markupsafe import Markup

from watcher.lab.results import Estimate

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 420, 190, 44, 408, 10, 154

Points = Sequence[tuple[int, float]]


class _Frame:
    def __init__(self, last_turn: int, top: float, percent: bool = False) -> None:
        self._step = _round_up(max(last_turn, 5) / 5, (1, 2, 5, 10))
        self._last = math.ceil(last_turn / self._step) * self._step
        self._top, self._percent = top, percent

    def x(self, turn: float) -> str:
        return f"{_LEFT + (_RIGHT - _LEFT) * turn / self._last:.1f}"

    def y(self, value: float) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * value / self._top:.1f}"

    def line(self, points: Points, style: str = "line") -> str:
        path = " ".join(f"{self.x(turn)},{self.y(value)}" for turn, value in points)
        return f'<polyline class="{style}" points="{path}"/>'

    def dot(self, turn: int, value: float, tip: str, radius: float = 3.5) -> str:
        place = f'cx="{self.x(turn)}" cy="{self.y(value)}" r="{radius}"'
        return f'<circle class="dot" {place}><title>Turn {turn}: {tip}</title></circle>'

    def around(self, marks: Sequence[str], label: str) -> Markup:
        axes = []
        for quarter in range(5):
            value = self._top * quarter / 4
            text, y = f"{value:.0%}" if self._percent else f"{value:g}", self.y(value)
            axes.append(f'<path class="grid" d="M{_LEFT} {y}H{_RIGHT}"/>')
            axes.append(f'<text x="{_LEFT - 7}" y="{y}" dy="4" text-anchor="end">{text}</text>')
        for turn in range(0, int(self._last) + 1, int(self._step)):
            axes.append(f'<text x="{self.x(turn)}" y="170" text-anchor="middle">{turn}</text>')
        axes.append(f'<text x="{(_LEFT + _RIGHT) / 2}" y="186" text-anchor="middle">turn</text>')
        return _svg(f"0 0 {_WIDTH} {_HEIGHT}", "plot", label, [*axes, *marks])


def scores(curve: Sequence[tuple[int, float, int]]) -> Markup:
    highest = max(mean for _, mean, _ in curve)
    frame = _Frame(curve[-1][0], _round_up(highest, (1, 2, 4, 6, 8, 10)) if highest > 1e-9 else 1)
    radius = 3 if len(curve) <= 40 else 1.5
    dots = [frame.dot(turn, mean, f"{mean:.3g}, n = {n}", radius) for turn, mean, n in curve]
    line = frame.line([(turn, mean) for turn, mean, _ in curve])
    return frame.around([line, *dots], "Mean score by turn")


def pass_rates(by_turn: dict[int, Estimate]) -> Markup:
    frame = _Frame(max(by_turn), 1, percent=True)
    marks = [frame.line([(turn, rate.value) for turn, rate in by_turn.items()])]
    for turn, rate in by_turn.items():
        marks.append(frame.line([(turn, rate.low), (turn, rate.high)], "range"))
        marks.append(frame.dot(turn, rate.value, f"{rate.value:.0%} of {rate.n}"))
    return frame.around(marks, "Share passed by turn, with 95% intervals")


def divergence(per_step: Sequence[float], unavoidable: Sequence[float]) -> Markup:
    frame = _Frame(len(per_step), 1)
    marks = [frame.line(list(enumerate(per_step, 1)))]
    if any(unavoidable):
        marks.append(frame.line(list(enumerate(unavoidable, 1)), "floor"))
    return frame.around(marks, "D by step")


def interval(estimate: Estimate, low: float = 0, high: float = 1) -> Markup:
    """A dot and its whiskers on a scale from `low` to `high`, with a tick at zero."""

    def x(value: float) -> str:
        return f"{6 + 168 * (min(high, max(low, value)) - low) / (high - low):.1f}"

    marks = [
        f'<path class="grid" d="M6 9H174"/><path class="zero" d="M{x(0)} 1v16"/>',
        f'<path class="range" d="M{x(estimate.low)} 9H{x(estimate.high)}"/>',
        f'<circle class="dot" cx="{x(estimate.value)}" cy="9" r="4"/>',
    ]
    return _svg("0 0 180 18", "interval", f"{estimate.low:.0%} to {estimate.high:.0%}", marks)


def _svg(box: str, style: str, label: str, marks: Sequence[str]) -> Markup:
    start = f'<svg viewBox="{box}" class="{style}" role="img" aria-label="{label}">'
    return Markup(f"{start}{''.join(marks)}</svg>")


def _round_up(value: float, steps: Sequence[int]) -> float:
    scale = 10.0 ** math.floor(math.log10(value))
    return next(step * scale for step in steps if step * scale >= value * (1 - 1e-9))
