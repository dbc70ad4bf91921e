"""Lays out the headers as they are installed. Run from the root of the source tree:

    headers.py FOLDER 'COLLECTOR VARIANT [-DNAME=VALUE]...'...

It copies the public headers and whatever they and the fast paths include, so that one -I finds them
all. For each variant it writes inline_VARIANT.h, which includes the fast paths with their private
names out of the embedder's way.
"""

import re
import sys
from pathlib import Path
from typing import Iterable, Iterator

PUBLIC = Path("include/gclab")
QUOTED_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
PRIVATE_PREFIX = "gc_private_"


def resolve(includer: Path, name: str) -> Path:
    """A compiler looks beside the including file first, then at the root."""
    beside = includer.parent / name
    return beside if beside.exists() else Path(name)


def closure(roots: Iterable[Path]) -> list[Path]:
    found = list(roots)
    for header in found:
        for name in QUOTED_INCLUDE.findall(header.read_text()):
            if resolve(header, name) not in found:
                found.append(resolve(header, name))
    return found


def installed_name(header: Path) -> Path:
    return Path(header.name) if header.parent == PUBLIC else header


def installed_text(header: Path) -> str:
    return QUOTED_INCLUDE.sub(
        lambda line: f"#include <gclab/{installed_name(resolve(header, line[1]))}>",
        header.read_text(),
    )


def tokens(source: str) -> list[str]:
    """Those of the C code, without comments, literals and directives."""
    ignored = r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|^#(?:.*\\\n)*.*"""
    return re.findall(r"\w+|\S", re.sub(ignored, " ", source, flags=re.MULTILINE))


def declared_names(source: str) -> Iterator[str]:
    """The types, tags, constants and static functions that a header declares at file scope."""
    words = [";", *tokens(source), ";"]
    depth = 0
    is_external = is_enum = False
    for before, word, after in zip(words, words[1:], words[2:]):
        depth += (word in "({[") - (word in ")}]")
        if depth == 0 and word in ";}":
            is_external = is_enum = False
        elif depth == 0 and word in ("extern", "GC_EXPORT"):
            is_external = True
        elif depth == 0 and word == "enum":
            is_enum = True
        elif word[0].isalpha() and not is_external:
            is_declarator = depth == 0 and after in "({[=,;" and word not in ("struct", "union")
            is_constant = depth == 1 and is_enum and before in "{,"
            if is_declarator or is_constant:
                yield word


def private(names: Iterable[str]) -> set[str]:
    return {name for name in names if not name.lower().startswith("gc_")}


def variant_header(variant: str, flags: list[str], fast_paths: Path, shared: list[Path]) -> str:
    own = [header for header in closure([fast_paths]) if header not in shared]
    source = "".join(map(installed_text, own))
    own_names = {f"gclab/{installed_name(header)}" for header in own}
    outside = set(re.findall(r"^#include <(.+)>", source, re.MULTILINE)) - own_names

    macros = private(re.findall(r"^#define (\w+)", source, re.MULTILINE))
    values = {name: PRIVATE_PREFIX + name for name in private(declared_names(source)) - macros}
    for flag in flags:
        if flag.startswith("-D"):
            name, _, value = flag[2:].partition("=")
            values[name] = value or "1"
    hidden = sorted(macros | values.keys())

    return "\n".join([
        f"// Generated. gclab.h includes this if GC_INLINE_VARIANT is {variant}.",
        f"#define GC_VARIANT {variant}",
        "",
        "// These come first, so that the renaming below cannot reach them.",
        *(f"#include <{name}>" for name in sorted(outside)),
        "",
        "// The collector's private names are renamed, and the includer's macros are set aside.",
        *(f'#pragma push_macro("{name}")\n#undef {name}' for name in hidden),
        *(f"#define {name} {value}" for name, value in sorted(values.items())),
        f"#include <gclab/{fast_paths}>",
        *(f'#undef {name}\n#pragma pop_macro("{name}")' for name in hidden),
        "",
        "// The earliest priority open to programs, to precede a constructor that opens a heap.",
        "__attribute__((constructor(101))) static void gc_claim_inlined_variant(void) {",
        f'  gc_variant_claim("{variant}");',
        "}",
        "",
    ])


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def main(folder: Path, variants: list[str]) -> None:
    public_tls = [header for header in Path("tls").glob("*.h") if "EXPORT" in header.read_text()]
    shared = closure([*PUBLIC.glob("*.h"), *public_tls])
    headers = set(shared)
    for collector, variant, *flags in map(str.split, variants):
        fast_paths = Path("collectors", collector, "fast_paths.h")
        headers.update(closure([fast_paths]))
        write(folder / f"inline_{variant}.h", variant_header(variant, flags, fast_paths, shared))
    for header in headers:
        write(folder / installed_name(header), installed_text(header))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
