"""parallel_scavenge takes the narrowest references that reach the heap."""

import pytest
from driver import gclab

RUN = "run arrays --collector parallel_scavenge --size 4000000 --ops 1000 --set pretouch=off"


@pytest.mark.parametrize(
    "options, slot_bytes",
    [
        ("--heap 28G", 4),
        ("--heap 32G", 8),
        ("--heap 40G", 8),
        ("--heap 256M --set references=wide", 8),
    ],
)
def test_each_width_does_the_same_work(options: str, slot_bytes: int) -> None:
    record = gclab(f"{RUN} --json {options}").record()
    assert record["slot_bytes"] == slot_bytes
    assert record["checksum"] == gclab(f"{RUN} --json").record()["checksum"]


@pytest.mark.parametrize("heap", ["31.875G", "40G"])
def test_narrow_references_out_of_reach_name_the_mend(heap: str) -> None:
    assert "references=wide" in gclab(f"{RUN} --heap {heap} --set references=narrow").complaint(2)


@pytest.mark.parametrize("references", ["auto", "narrow", "wide"])
def test_a_bad_option_is_reported_whichever_variant_finds_it(references: str) -> None:
    options = f"--set references={references} --set policy=classic --set eden_percent=95"
    assert "no old space" in gclab(f"{RUN} {options}").complaint(2)
