"""Prints gclab's man page, made from the command's own help: man_page.py GCLAB"""

import os
import re
import subprocess
import sys
from typing import Iterator

# A term, then its text beside it or on the next lines.
ENTRY = re.compile(r"( {2,4})(\S+(?: \S+)*)(?: {2,}(.*))?")
SHARED_OPTIONS = "\nRun options:\n"

ENDING = r""".SH EXIT STATUS
.IP 0
Success.
.IP 1
The system refused a mapping, a thread or a file.
.IP 2
Bad usage or input.
.IP 3
The live data does not fit the heap.
.IP 4
The verifier or a checksum found damage.
.SH ENVIRONMENT
.TP
.BI GCLAB_ NAME
Sets the run option \fINAME\fR, unless the command line does.
.TP
.B PYTHON
The interpreter for tables and reports.
.TP
.B JAVA_HOME
The JDK for HotSpot's collectors.
.SH SEE ALSO
The manual, and an example of a program on libgclab, in
.I share/doc/gclab
under the prefix that gclab is installed to."""


def ask(*words: str) -> str:
    environment = {name: text for name, text in os.environ.items() if "GCLAB_" not in name}
    return subprocess.check_output([sys.argv[1], *words], env=environment, text=True)


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return r"\&" + re.sub("`(.*?)`", r"\\fB\1\\fR", text)


def typeset(help_text: str, heading: str) -> Iterator[str]:
    """`heading` is the request for a line such as "Options:"."""
    is_nested = False
    for line in help_text.splitlines():
        entry = ENTRY.fullmatch(line)
        if entry or not line.startswith(" "):
            was_nested, is_nested = is_nested, line.startswith("    ")
            if is_nested != was_nested:
                yield ".RS" if is_nested else ".RE"
        if entry:
            term = f".TP\n\\fB{escape(entry[2])}\\fR"
            yield f"{term}\n{escape(entry[3])}" if entry[3] else term
        elif line.endswith(":") and not line.startswith(" "):
            yield f"{heading}\n{escape(line[:-1])}"
        else:
            yield escape(line.strip()) if line else ".PP"
    if is_nested:
        yield ".RE"


def page() -> Iterator[str]:
    usage, summary, commands, *_ = ask("--help").split("\n\n")
    yield f'.TH GCLAB 1 "" "{ask("--version").strip()}"\n.nh\n.ad l'
    yield f".SH NAME\ngclab \\- {summary.rstrip('.').lower()}"
    yield f".SH SYNOPSIS\n{escape(usage.removeprefix('Usage: '))}\n.SH COMMANDS"
    run_options = ""
    for name in re.findall(r"^  (\S+)", commands, re.MULTILINE):
        own, _, shared = ask(name, "--help").partition(SHARED_OPTIONS)
        usage, _, details = own.partition("\n\n")
        yield f".SS\n{escape(usage.removeprefix('Usage: '))}"
        yield from typeset(details.replace("\nOptions:\n", "\n"), ".PP")
        if shared:
            yield ".PP\nIt also takes the run options."
            run_options = shared
    yield ".SH RUN OPTIONS"
    yield from typeset(run_options, ".SS")
    yield ".SH COLLECTORS AND WORKLOADS"
    yield from typeset(ask("list").partition("\nOptions of every run:")[0], ".SS")
    yield ENDING


if __name__ == "__main__":
    print("\n".join(page()))
