"""A line chart of percentages, as SVG."""

from html import escape

WIDTH, HEIGHT = 640, 360
LEFT, RIGHT, TOP, BOTTOM = 60, 30, 44, 50
COLOURS = ("#1a7f4b", "#b4532a")


def line_chart(series: dict[str, list[tuple[float, float]]], x_title: str, y_title: str) -> str:
    ticks = sorted({x for points in series.values() for x, _ in points})

    def at(x: float, y: float) -> tuple[float, float]:
        return LEFT + x / ticks[-1] * (WIDTH - LEFT - RIGHT), HEIGHT - BOTTOM - y / 100 * (HEIGHT - TOP - BOTTOM)

    def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#333") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'

    parts = [text(LEFT - 30, 20, y_title, "start"), text(WIDTH / 2, HEIGHT - 10, x_title)]
    for percent in range(0, 101, 25):
        height = at(0, percent)[1]
        parts.append(f'<path d="M{LEFT} {height:.0f}H{WIDTH - RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 8, height + 4, str(percent), "end"))
    parts += [text(at(tick, 0)[0], HEIGHT - BOTTOM + 18, f"{tick:g}") for tick in ticks]
    for (name, points), colour in zip(series.items(), COLOURS):
        spots = [at(x, y) for x, y in points]
        line = " ".join(f"{x:.1f},{y:.1f}" for x, y in spots)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2.5"/>')
        for (x, y), (_, value) in zip(spots[1:], points[1:]):
            parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{colour}"/>')
            parts.append(text(x - 6, y - 9, f"{value:.0f}", colour=colour))
        middle = [(a + b) / 2 for a, b in zip(spots[-2], spots[-1])]
        parts.append(text(middle[0], middle[1] + 28, name, "start", colour))
    style = 'font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" {style}>'
    return "\n".join([head, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])
