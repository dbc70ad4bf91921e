"""What the libraries, the headers and the man page show to the outside."""

import re

import pytest
from built import BUILD, INCLUDE, LIBRARY, LISTING, VARIANTS, output_of, run

(SHARED,) = LIBRARY.glob("libgclab.so.*")
ARCHIVE = LIBRARY / "libgclab.a"
CC = ["cc", "-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{INCLUDE}"]


def symbols(*arguments):
    lines = output_of("nm", "--portability", *arguments).splitlines()
    return {re.split("[ @]", line)[0] for line in lines if not line.endswith(":")}


def test_both_libraries_export_only_what_the_headers_declare():
    exported = symbols("--dynamic", "--defined-only", SHARED)
    assert exported == symbols("--extern-only", "--defined-only", ARCHIVE)
    every_header = "".join(
        f"#include <{path.relative_to(INCLUDE)}>\n"
        for path in [*INCLUDE.glob("gclab/*.h"), *INCLUDE.glob("gclab/tls/*.h")]
        if not path.name.startswith(("inline_", "table_paths"))  # gclab.h chooses among these.
    )
    declared = "".join(
        output_of(*CC, f"-DGC_INLINE_VARIANT={variant}", "-E", "-", source=every_header)
        for variant in VARIANTS
    )
    assert "gc_heap_open" in exported
    assert exported <= set(re.findall(r"\w+", declared))


def test_the_library_has_no_means_to_exit_or_print():
    imported = symbols("--dynamic", "--undefined-only", SHARED)
    assert "mmap" in imported
    assert not imported & {"exit", "_exit", "_Exit", "abort", "__assert_fail", "stdout", "stderr",
                           "printf", "puts", "putchar", "perror"}


def test_the_shared_library_has_a_soname_and_no_allocator():
    dynamic = output_of("readelf", "--dynamic", SHARED)
    assert f"soname: [{SHARED.name}]" in dynamic and "jemalloc" not in dynamic


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_leaves_its_private_names_to_the_embedder(variant):
    source = """
        #define SLOT_BITS 7
        #define CARD_SHIFT "mine"
        #include <gclab/gclab.h>
        _Static_assert(SLOT_BITS == 7 && sizeof CARD_SHIFT == 5, "macros are restored");
        float slot_bits, slot_encode, card_for, card_table_origin, SLOT_SHIFT, slot_read,
            store_barrier, colored_pointer, COLOR_ALL, OLD_BYTE, colors_flip;
        union color_byte { int mine; };
    """
    output_of(*CC, f"-DGC_INLINE_VARIANT={variant}", "-fsyntax-only", "-xc", "-", source=source)


def test_a_part_compiled_for_a_variant_binds_the_whole_program(tmp_path):
    main = """
        #include <gclab/gclab.h>
        int main(void) {
          gc_error error;
          gc_heap_config config = {.on_fatal = gc_print_and_abort};
          puts(gc_heap_open(&config, "heap=4M", &error) ? gc_heap_variant() : error.message);
        }
    """

    def outcome(*variants):
        for variant in variants:
            output_of(*CC, f"-DGC_INLINE_VARIANT={variant}", "-c", "-xc", "-", "-o",
                      tmp_path / f"{variant}.o", source="#include <gclab/gclab.h>")
        parts = [tmp_path / f"{variant}.o" for variant in variants]
        output_of(*CC, *parts, SHARED, f"-Wl,-rpath,{LIBRARY}", "-xc", "-", "-o", tmp_path / "main",
                  source=main)
        return output_of(tmp_path / "main")

    assert outcome("zmark") == "zmark\n"
    assert "compile them all for one" in outcome("zmark", "parallel_scavenge_wide")


def test_cplusplus_is_refused_in_so_many_words():
    done = run(*CC, "-D__cplusplus", "-E", "-", source="#include <gclab/gclab.h>")
    assert done.returncode and "headers are C11" in done.stderr


def test_the_man_page_has_every_command_and_option():
    page = (LIBRARY / "gclab.1").read_text().replace("\\-", "-")
    owners = [LISTING, *LISTING["collectors"], *LISTING["workloads"]]
    for option in (option for owner in owners for option in owner["options"]):
        assert f".TP\n\\fB\\&--{option['name'].replace('_', '-')}" in page
    for command in re.findall(r"^  (\S+)", output_of(BUILD / "gclab", "--help"), re.MULTILINE):
        assert f".SS\n\\&gclab {command}" in page
