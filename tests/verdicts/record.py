#!/usr/bin/env python3
"""Records a real agent's verdicts on command lines, or measures `whyconf can` against them.

Run it as an ordinary user, on a machine or in a namespace that has no network but loopback.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from agents import AGENTS

VERDICTS = ("allow", "ask", "deny")


def load(name):
    return json.loads((Path(__file__).parent / f"{name}.json").read_text())


def everyday_lines(seed, count):
    """Fills the templates of everyday.json at random. <C> is a command, and any other <NAME> a hole."""
    parts = load("everyday")
    chance = random.Random(seed)

    def command(is_whole_line):
        kinds = list(parts["commands"].values())
        while True:
            [kind] = chance.choices(kinds, [kind["weight"] for kind in kinds])
            template = chance.choice(kind["templates"])
            # Nothing may follow the end of a here-document on its line.
            if is_whole_line or not template.endswith("EOF"):
                return template

    def fill(template):
        def one(hole):
            return fill(command(template == "<C>") if hole[1] == "C" else chance.choice(parts["holes"][hole[1]]))

        return re.sub(r"<([A-Z]+)>", one, template)

    lines = set()
    while len(lines) < count:
        [shape] = chance.choices(list(parts["shapes"]), parts["shapes"].values())
        lines.add(fill(shape))
    return sorted(lines)


@contextmanager
def scratch_tree(files):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve()
        for name, text in (load("project") | files).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text.replace("{ROOT}", str(root)))
        yield root


def real_verdicts(arguments, files, lines):
    with scratch_tree(files) as root:
        real_lines = [line.replace("{ROOT}", str(root)) for line in lines]
        verdicts = AGENTS[arguments.agent](arguments.program, root, real_lines)
    unanswered = [line for number, line in enumerate(lines) if number not in verdicts]
    if unanswered:
        sys.exit(f"{len(unanswered)} lines got no verdict, among them: {unanswered[0]}")
    return {line: verdicts[number] for number, line in enumerate(lines)}


def prediction(arguments, root, line):
    tool = "run_shell_command" if arguments.agent == "gemini" else "Bash"
    question = ["run", tool, line.replace("{ROOT}", str(root))]
    command = [arguments.measure, "--target", arguments.agent, "can", "--json", "--", *question]
    variables = {"HOME": root / "home", "WHYCONF_SYSTEM_ROOT": root}
    return json.loads(subprocess.check_output(command, cwd=root / "home/proj", env=variables))


def measure(arguments):
    counts = Counter(right=0, wrong=0, uncertain=0)
    for name, setup in load(arguments.agent).items():
        lines = everyday_lines(f"{arguments.seed} {name}", arguments.count)
        with scratch_tree(setup["files"]) as root:
            for line, real in real_verdicts(arguments, setup["files"], lines).items():
                ours = prediction(arguments, root, line)
                outcome = "uncertain" if not ours["certain"] else "right" if ours["verdict"] == real else "wrong"
                counts[outcome] += 1
                if outcome != "right":
                    print(f"{outcome} in {name}: {line!r} is {real}; whyconf says: {ours['reason']}")
    print(dict(counts))
    sys.exit(counts["wrong"] > 0)


def record(arguments):
    table = load(arguments.agent)
    for setup in table.values():
        lines = sorted(line for verdict in VERDICTS for line in setup[verdict])
        real = real_verdicts(arguments, setup["files"], lines)
        for verdict in VERDICTS:
            setup[verdict] = [line for line in lines if real[line] == verdict]
    print(json.dumps(table, indent=1, ensure_ascii=False))


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Without --measure, it prints AGENT.json anew.")
    parser.add_argument("agent", choices=AGENTS)
    parser.add_argument("program", type=lambda path: str(Path(path).absolute()), help="the real agent")
    parser.add_argument("--measure", metavar="WHYCONF", type=lambda path: Path(path).absolute())
    parser.add_argument("--seed", default="1", help="which fresh lines to measure on")
    parser.add_argument("--count", type=int, default=300, help="how many for each set-up")
    arguments = parser.parse_args()
    if arguments.measure:
        measure(arguments)
    else:
        record(arguments)


if __name__ == "__main__":
    main()
