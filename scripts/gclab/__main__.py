"""What the gclab command calls: `python -m gclab compare FOLDER`."""

import argparse
import sys
from pathlib import Path

from gclab import chart, tables
from gclab.results import Results, ResultsError


def compare(folder: Path) -> None:
    """Prints the comparison, and saves it and its chart in the folder."""
    results = Results.load(folder)
    text = tables.render(results)
    (folder / "compare.txt").write_text(text, encoding="utf-8")
    chart.save(results, [folder / "compare.png", folder / "compare.svg"])
    text += f"\nRuns:  {folder / 'runs.jsonl'}\nChart: {folder / 'compare.png'}\n"
    sys.stdout.buffer.write(text.encode("utf-8", "surrogateescape"))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m gclab")
    parser.add_argument("action", choices=["compare"])
    parser.add_argument("folder", type=Path, help="a folder written by `gclab compare`")
    folder: Path = parser.parse_args().folder
    try:
        compare(folder)
    except (ResultsError, OSError) as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, ResultsError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
