#!/usr/bin/env python3
"""Photographs and films the real program on its demo: screenshots/make.py [BINARY] [--out DIR] [--size 80x24] [--light].

Needs tmux, Pillow and the DejaVu fonts.
"""

import argparse
import re
import subprocess
import tempfile
import time
import unicodedata
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).resolve().parent
# Each picture, and the keys that lead to it from the start.
SHOTS = {
    "settings": [],
    "edit": ["e"],
    "edit-preview": ["e", "Tab", "Enter"],
    "layers": ["2", "/", "cursor", "Enter"],
    "items": ["3", "j"],
    "diff": ["4", ">", "native", "Enter", "]"],
    "prompt": ["5", "]"],
    "problems": ["6"],
    "audit": ["A"],
    "compare": ["7", "/", "AGENTS", "Enter"],
}
# The recording: each key, what the caption says once it is pressed, and for how many seconds.
FILM = [
    (None, "Find: your value is struck out, because the project's file beats it", 4),
    ("e", "e  Fix: each file says whether your value would count there", 3.5),
    ("Tab", "Tab  Choose the file in which it wins", 3),
    ("Enter", "Enter  See the whole effect before anything is written", 4),
    ("Enter", "Enter  Confirm: your value is in effect", 4),
    ("u", "u  Any edit can be taken back", 3),
]
FILM_SIZE = (100, 28)
# A terminal's own colours: background, text, then the first eight of its palette.
DARK = "#171a21 #d4d8e2 #171a21 #ff8088 #8fd98c #f2cf6b #7cb4ff #d3a4ff #62d6d8 #d4d8e2".split()
LIGHT = "#ffffff #222222 #222222 #c0232f #1a7f37 #946c00 #0b5fb8 #8250df #0b7285 #bbbbbb".split()
CELL = (9, 18)
MARGIN = 10
EFFECTS = {1: "bold", 2: "dim", 4: "underline", 7: "reverse", 9: "strike"}
EFFECT_ENDS = {22: {"bold", "dim"}, 24: {"underline"}, 27: {"reverse"}, 29: {"strike"}}


def capture(binary, arguments, keys, size):
    """Runs the program in a private tmux with a scratch home, and gives the screen, with its escape codes, at
    the start and after each key."""
    with tempfile.TemporaryDirectory() as scratch:

        def tmux(*words):
            command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{scratch}/socket", *words]
            return subprocess.run(command, check=True, capture_output=True, text=True).stdout

        environment = ["env", "-u", "NO_COLOR", f"HOME={scratch}", f"WHYCONF_SYSTEM_ROOT={scratch}"]
        columns, rows = map(str, size)
        tmux("new-session", "-d", "-x", columns, "-y", rows, "-c", scratch, *environment, binary, *arguments)
        time.sleep(2)
        screens = [tmux("capture-pane", "-p", "-e", "-N")]
        for key in keys:
            tmux("send-keys", key)
            time.sleep(0.5)
            screens.append(tmux("capture-pane", "-p", "-e", "-N"))
        tmux("kill-server")
        return screens


def restyle(style, codes, palette):
    while codes:
        code = codes.pop(0)
        layer = "fg" if code < 40 else "bg"
        if code == 0:
            style.clear()
        elif code in EFFECTS:
            style[EFFECTS[code]] = True
        elif code in EFFECT_ENDS:
            for effect in EFFECT_ENDS[code]:
                style.pop(effect, None)
        elif code in (38, 48) and codes.pop(0) == 2:
            style[layer] = "#%02x%02x%02x" % (codes.pop(0), codes.pop(0), codes.pop(0))
        elif code in (38, 48):
            style[layer] = palette[2 + codes.pop(0) % 8]
        elif code in (39, 49):
            style.pop(layer, None)
        elif 30 <= code < 48:
            style[layer] = palette[2 + code % 10]


def halfway(first, second):
    return "#" + bytes((a * 3 + b * 2) // 5 for a, b in zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]))).hex()


def draw(screen, size, palette):
    fonts = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 15) for weight in ("", "-Bold")]
    image = Image.new("RGB", (size[0] * CELL[0] + 2 * MARGIN, size[1] * CELL[1] + 2 * MARGIN), palette[0])
    pen, style = ImageDraw.Draw(image), {}
    for row, line in enumerate(screen.splitlines()):
        column = 0
        for codes, character in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if not character:
                restyle(style, [int(code or 0) for code in codes.split(";")], palette)
                continue
            ink, paper = style.get("fg", palette[1]), style.get("bg", palette[0])
            if "reverse" in style:
                ink, paper = paper, ink
            if "dim" in style:
                ink = halfway(ink, paper)
            cells = 2 if unicodedata.east_asian_width(character) in "WF" else 1
            left, top, width = MARGIN + column * CELL[0], MARGIN + row * CELL[1], cells * CELL[0]
            pen.rectangle((left, top, left + width - 1, top + CELL[1] - 1), fill=paper)
            pen.text((left, top), character, font=fonts["bold" in style and not "─" <= character <= "╿"], fill=ink)
            for effect, height in (("strike", CELL[1] // 2), ("underline", CELL[1] - 2)):
                if effect in style:
                    pen.line((left, top + height, left + width, top + height), fill=ink)
            column += cells
    return image


def film(binary, arguments, palette, path):
    screens = capture(binary, arguments, [key for key, _, _ in FILM[1:]], FILM_SIZE)
    columns, rows = FILM_SIZE
    frames = []
    for screen, (_, caption, _) in zip(screens, FILM):
        lines = screen.splitlines() + ["\x1b[0m", f"\x1b[1;7;33m{caption:^{columns}}"]
        frames.append(draw("\n".join(lines), (columns, rows + 2), palette))
    milliseconds = [int(seconds * 1000) for _, _, seconds in FILM]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=milliseconds, loop=0, optimize=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", nargs="?", type=Path, default=HERE.parent / "target/release/whyconf")
    parser.add_argument("--out", type=Path, default=HERE)
    parser.add_argument("--size", default="138x28")
    parser.add_argument("--theme", default="dark")
    parser.add_argument("--light", action="store_true", help="a terminal with a light background")
    options = parser.parse_args()
    size = tuple(map(int, options.size.split("x")))
    binary, arguments = str(options.binary.resolve()), ["--demo", "--theme", options.theme]
    palette = LIGHT if options.light else DARK
    for name, keys in SHOTS.items():
        screen = capture(binary, arguments, keys, size)[-1]
        draw(screen, size, palette).save(options.out / f"{name}.png", optimize=True)
    film(binary, arguments, palette, options.out / "fix.gif")


if __name__ == "__main__":
    main()
