"""The source tree keeps the shape that docs/architecture.md gives it."""

import re

LAYERS = ("base io syntax model readers ingest stats match matrix policy analysis report forge library "
          "cli").split()


def sources(root):
    return [path for path in (root / "src").rglob("*") if path.suffix in (".c", ".h")]


def test_a_folder_includes_only_those_before_it(root):
    assert {path.name for path in (root / "src").iterdir()} <= set(LAYERS)
    for path in sources(root):
        own = LAYERS.index(path.relative_to(root / "src").parts[0])
        for folder in re.findall(r'#include "([^/"]+)/', path.read_text()):
            assert LAYERS.index(folder) <= own, f"{path} includes {folder}/"


def test_only_the_command_line_prints_or_exits(root):
    for path in sources(root):
        if "cli" not in path.relative_to(root).parts:
            assert not re.search(r"\b(printf|puts|perror|exit)\(|\bstd(out|err)\b", path.read_text()), path


def test_linux_only_calls_stay_in_one_file(root):
    pattern = r"sched_getaffinity|prctl|memrchr|strverscmp|qsort_r|pipe2|memfd|O_TMPFILE|\"/(proc|sys)/|<linux/"
    assert [path.name for path in sources(root) if re.search(pattern, path.read_text())] == ["platform.c"]


def test_only_readers_know_a_format_by_its_name(root):
    for path in sources(root):
        if "readers" not in path.relative_to(root).parts:
            assert not re.search(r'\(\S*origin(\.|->)format,\s*"', path.read_text()), path
