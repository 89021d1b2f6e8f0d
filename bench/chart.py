"""Draws the manual's chart of the dozen kernels."""

from pathlib import Path

LEFT, SCALE, ROW, TOP = 110, 120, 22, 34


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def draw(rows: list[tuple[str, float, str]], path: Path) -> None:
    """Each row is a kernel's name, its speed against the peer, and its share of the limit."""
    right, bottom = LEFT + SCALE * max(speed for _, speed, _ in rows) + 60, TOP + ROW * len(rows)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + 170:.0f}" '
             f'height="{bottom + 26}" font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>',
             text(LEFT, 20, "Speed, times the peer's"), text(right, 20, "Share of the limit")]
    for index, (name, speed, share) in enumerate(sorted(rows, key=lambda row: -row[1])):
        y = TOP + ROW * index
        parts += [f'<rect x="{LEFT}" y="{y}" width="{SCALE * speed:.0f}" height="{ROW - 6}" '
                  'fill="#3b78b5"/>', text(LEFT - 8, y + 13, name, "end"),
                  text(LEFT + SCALE * max(speed, 1) + 6, y + 13, f"{speed:.2f}"),
                  text(right, y + 13, share.strip())]
    parts += [f'<path d="M{LEFT + SCALE} {TOP - 6}V{bottom}" stroke="black"/>',
              text(LEFT + SCALE, bottom + 16, "the peer", "middle"), "</svg>\n"]
    path.write_text("\n".join(parts))
