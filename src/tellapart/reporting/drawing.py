"""Coordinates for the page's charts and graph drawings. The template turns them into SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.reporting.report import Bound, Picture, Report
from tellapart.reporting.wording import score_text
from tellapart.runtime.arrays import Floats

LEFT, RIGHT, TOP, BOTTOM = 58, 404, 22, 206
SIDE = 200
_LEAST_DEPTHS = 6


@dataclass(frozen=True)
class Mark:
    """A labelled place in a drawing."""

    x: float
    y: float
    label: str = ""
    style: str = ""


@dataclass(frozen=True)
class Chart:
    """Series of points, axis ticks, and a horizontal line for the bound on every model."""

    x_title: str
    y_title: str
    x_ticks: list[Mark]
    y_ticks: list[Mark]
    series: dict[str, list[Mark]]
    ceiling: float | None


def depth_chart(report: Report) -> Chart:
    """Best score against depth, on all items and on the test part."""
    depths = [*report.depths, *[report.stable] * (_LEAST_DEPTHS - len(report.depths))]
    lines = {"all items": [_height(report, bound) for bound in depths]}
    if report.stable.test is not None:
        lines["test part"] = [bound.test or 0 for bound in depths]
    across = _scale(0, len(depths) - 1, LEFT + 10, RIGHT - 10)
    up, y_ticks, ceiling = _vertical(report, [value for line in lines.values() for value in line])
    series = {
        name: [
            Mark(across(d), up(v), f"{d} layers: {_text(report, v)}") for d, v in enumerate(line)
        ]
        for name, line in lines.items()
    }
    x_ticks = [Mark(across(depth), BOTTOM, str(depth)) for depth in range(len(depths))]
    return Chart("layers", _title(report), x_ticks, y_ticks, series, ceiling)


def cost_chart(report: Report) -> Chart | None:
    """Best score against estimated operations, one series for each kind of change."""
    ran = [(t, _height(report, t.bound)) for t in report.models if t.bound is not None]
    if len(ran) < 2:
        return None
    powers = [math.log10(max(trial.cost, 1)) for trial, _ in ran]
    low, high = math.floor(min(powers)), math.floor(max(powers)) + 1
    across = _scale(low, high, LEFT + 10, RIGHT - 10)
    up, y_ticks, ceiling = _vertical(report, [value for _, value in ran])
    series: dict[str, list[Mark]] = {}
    for (trial, value), power in zip(ran, powers, strict=True):
        style = trial.model if trial.model == report.recommendation else ""
        mark = Mark(across(power), up(value), f"{trial.model}: {_text(report, value)}", style)
        series.setdefault(trial.change, []).append(mark)
    ticks = range(low, high + 1, 1 + (high - low) // 8)
    x_ticks = [Mark(across(power), BOTTOM, f"1e{power}") for power in ticks]
    return Chart("estimated operations", _title(report), x_ticks, y_ticks, series, ceiling)


def _height(report: Report, bound: Bound) -> float:
    return bound.classes if report.stable.best is None else bound.best or 0


def _title(report: Report) -> str:
    return "classes" if report.stable.best is None else f"best {report.metric_title}"


def _text(report: Report, value: float) -> str:
    if report.stable.best is None:
        return f"{value:,.0f}"
    return score_text(value, report.metric_is_error, 2)


def _scale(low: float, high: float, start: float, stop: float) -> Callable[[float], float]:
    return lambda value: round(start + (value - low) / (high - low) * (stop - start), 1)


def _vertical(
    report: Report, values: list[float]
) -> tuple[Callable[[float], float], list[Mark], float | None]:
    ceiling = None if report.isomorphism is None else _height(report, report.isomorphism)
    values = values if ceiling is None else [*values, ceiling]
    low, high = min(values), max(values)
    if low == high:
        low, high = 0, high or 1
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if 5.001 * unit * factor >= high - low)
    step = max(step, 1) if report.stable.best is None else step
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    up = _scale(first * step, last * step, BOTTOM, TOP)
    ticks = [Mark(LEFT, up(k * step), _text(report, k * step)) for k in range(first, last + 1)]
    return up, ticks, None if ceiling is None else up(ceiling)


def layout(picture: Picture) -> list[tuple[float, float]]:
    """Place the nodes in a square, so that distances on the page follow those in the graph."""
    size = len(picture.names)
    places = _least_stress(_distances(size, picture.edges)) if size > 1 else np.zeros((size, 2))
    if size:
        places -= (places.min(axis=0) + places.max(axis=0)) / 2
        places *= min(0.44 * SIDE / max(np.abs(places).max(), 1e-9), SIDE / 3)
    return [(round(x + SIDE / 2, 1), round(y + SIDE / 2, 1)) for x, y in places.tolist()]


def _distances(size: int, edges: Sequence[tuple[int, int]]) -> Floats:
    distances = np.full((size, size), np.inf)
    for tail, head in edges:
        distances[tail, head] = distances[head, tail] = 1
    np.fill_diagonal(distances, 0)
    for node in range(size):
        np.minimum(distances, distances[:, [node]] + distances[node], out=distances)
    apart = np.isinf(distances)
    return np.where(apart, max(2.0, 0.8 * distances[~apart].max() + 1), distances)


def _least_stress(distances: Floats) -> Floats:
    """Stress majorization, from the classical scaling of the distances."""
    size = len(distances)
    centering = np.eye(size) - 1 / size
    values, vectors = np.linalg.eigh(-centering @ distances**2 @ centering / 2)
    turn = 2.4 * np.arange(size)  # Parts twins, which the scaling puts in one place.
    places: Floats = vectors[:, -2:] * np.sqrt(np.abs(values[-2:]))
    places += 0.05 * np.stack([np.cos(turn), np.sin(turn)], axis=1)
    weights = 1 / (distances + np.eye(size)) ** 2 - np.eye(size)
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)
    for _ in range(150):
        gaps = places[:, None] - places
        pulls = weights * distances / np.maximum(np.linalg.norm(gaps, axis=2), 1e-9)
        places = inverse @ (pulls[:, :, None] * gaps).sum(axis=1)
    return places
