"""`plot`: depth against bandwidth, and traffic round by round."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from tellapart.congest.planning import Plan
from tellapart.congest.protocols import PROTOCOLS
from tellapart.congest.simulation import Simulation

# Okabe and Ito's colors, which stay apart for color-blind readers.
_PALETTE = ("#0072B2", "#CC79A7", "#D55E00", "#56B4E9", "#009E73", "#E69F00")
_COLORS = dict(zip(PROTOCOLS, _PALETTE, strict=True))
_BINS = 250


def plot(plan: Plan, simulations: Sequence[Simulation] = ()) -> Figure:
    """Draw each protocol's bound against the bandwidth, with any runs as marks and their traffic.

    Examples
    --------
    >>> import networkx as nx
    >>> from tellapart import congest
    >>> graph, options = nx.karate_club_graph(), {"width": 1, "precision": 8}
    >>> runs = [congest.simulate_wl(graph, "tree", **options)]
    >>> len(plot(congest.plan(graph, **options), runs).axes)
    2
    """
    panels = 2 if simulations else 1
    figure = Figure(figsize=(2 + 4.6 * panels, 4.2), dpi=130, layout="constrained")
    steps = "One WL step" if plan.iterations == 1 else f"{plan.iterations} WL steps"
    figure.suptitle(f"{steps} on {plan.nodes:,} nodes and {plan.edges:,} edges")
    depth_axes = figure.add_subplot(1, panels, 1)
    _draw_depths(depth_axes, plan, simulations)
    if simulations:
        _draw_traffic(figure.add_subplot(1, panels, 2), simulations)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
            axis.set_minor_formatter(NullFormatter())
    figure.legend(
        *depth_axes.get_legend_handles_labels(), loc="outside right center", frameon=False
    )
    return figure


def _style(protocol: str) -> dict[str, Any]:
    """Randomized protocols are dashed, so that a curve under one of theirs still shows."""
    dashed = protocol in PROTOCOLS and PROTOCOLS[protocol].randomized
    return {"color": _COLORS.get(protocol, "black"), "linestyle": "--" if dashed else "-"}


def _draw_depths(axes: Axes, plan: Plan, simulations: Sequence[Simulation]) -> None:
    widest = max(1024, 2 * plan.bandwidth, *(2 * each.run.bandwidth for each in simulations))
    spread = np.geomspace(1, widest, _BINS).round().astype(np.int64)
    bandwidths = sorted({*spread.tolist(), plan.bandwidth})
    for name, need in plan.needs.items():
        if need.depth is not None:
            depths = [plan.depth_at(name, bandwidth) or 0 for bandwidth in bandwidths]
            label = f"{name} (estimate)" if need.estimated else name
            axes.plot(bandwidths, depths, label=label, **_style(name))
    for each in simulations:
        style = _style(each.protocol)
        marker = "o" if style["linestyle"] == "-" else "x"
        axes.plot(each.run.bandwidth, each.rounds, marker=marker, **style)
    axes.set_xscale("log", base=2)
    axes.set(yscale="log", xlabel="width x precision (bits)", ylabel="depth (rounds)")
    axes.set_title("Bounds (lines) and runs (marks)" if simulations else "Bounds", size="medium")


def _draw_traffic(axes: Axes, simulations: Sequence[Simulation]) -> None:
    axes.set(xscale="log", yscale="log", xlabel="round", ylabel="bits on all edges")
    axes.set_title("Traffic per round (late rounds averaged)", size="medium")
    for each in simulations:
        if each.rounds:
            edges = np.unique(np.geomspace(1, each.rounds + 1, _BINS).round().astype(np.int64))
            means = np.add.reduceat(each.run.bits_per_round, edges[:-1] - 1) / np.diff(edges)
            axes.stairs(means, edges - 0.5, baseline=None, linewidth=1.5, **_style(each.protocol))
