"""The speed-ups as an SVG chart of horizontal bars."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

WIDTH = 900
LEFT, RIGHT, TOP, BOTTOM = 380, 130, 44, 34
ROW_HEIGHT, BAR_HEIGHT = 22, 14
INK, GRID, BAR = "#1f2328", "#d8dee4", "#2166ac"


@dataclass(frozen=True)
class Bar:
    label: str
    speed_up: float
    peer: str


def text(x: float, y: float, content: str, anchor: str = "start", size: int = 13) -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}">'
        f"{escape(content)}</text>"
    )


def rectangle(x: float, y: float, width: float, height: float, colour: str) -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'
    )


def render(title: str, bars: Sequence[Bar]) -> str:
    largest = max(bar.speed_up for bar in bars)
    step = math.ceil(largest / 10)
    end = step * math.ceil(largest / step)
    scale = (WIDTH - LEFT - RIGHT) / end
    plot_height = ROW_HEIGHT * len(bars)
    height = TOP + plot_height + BOTTOM

    # The background is painted, so that the chart is legible on dark pages too.
    shapes = [rectangle(0, 0, WIDTH, height, "#ffffff"), text(16, 26, title, size=16)]
    for tick in range(0, end + 1, step):
        x_tick = LEFT + tick * scale
        shapes.append(rectangle(x_tick - 0.5, TOP, 1, plot_height, GRID))
        shapes.append(text(x_tick, TOP + plot_height + 18, f"{tick}x", "middle"))
    for index, bar in enumerate(bars):
        y = TOP + index * ROW_HEIGHT + (ROW_HEIGHT - BAR_HEIGHT) / 2
        shapes += [
            text(LEFT - 10, y + 13, bar.label, "end"),
            rectangle(LEFT, y, bar.speed_up * scale, BAR_HEIGHT, BAR),
            text(WIDTH - RIGHT + 10, y + 13, f"{bar.speed_up:.1f}x {bar.peer}"),
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" fill="{INK}" role="img">\n'
        f"<title>{escape(title)}</title>\n" + "\n".join(shapes) + "\n</svg>\n"
    )
