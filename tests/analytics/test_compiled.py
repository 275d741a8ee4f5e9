import os
import subprocess
import sys

import pytest

IMPORT = "from bouton.analytics.compiled import kernel, step\n"


def test_a_kernel_is_cached_until_a_step_in_another_file_changes(tmp_path):
    (tmp_path / "outer.py").write_text(
        f"{IMPORT}from inner import answer\n@kernel\ndef ask():\n    return answer()\n"
    )

    def run(value):
        (tmp_path / "inner.py").write_text(f"{IMPORT}@step\ndef answer():\n    return {value}\n")
        code = "from outer import ask; print(ask(), len(ask.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-Bc", code], cwd=tmp_path).split()

    assert [run(1), run(1), run(2)] == [[b"1", b"0"], [b"1", b"1"], [b"2", b"0"]]


def ask(folder, **environment):
    """The kernel's answer in a new process, and whether it came from the cache."""
    code = "from outer import ask; print(ask(), len(ask.stats.cache_hits))"
    environment = {**os.environ, "NUMBA_CACHE_DIR": "", **environment}
    output = subprocess.check_output([sys.executable, "-Bc", code], cwd=folder, env=environment)
    return tuple(map(int, output.split()))


def test_a_constant_in_a_file_without_kernels_is_not_kept_stale(tmp_path):
    (tmp_path / "outer.py").write_text(
        f"{IMPORT}from inner import ANSWER\n@kernel\ndef ask():\n    return ANSWER\n"
    )
    for value in 1, 2:
        (tmp_path / "inner.py").write_text(f"ANSWER = {value}\n")
        assert ask(tmp_path) == (value, 0)


@pytest.mark.parametrize("has_home", [True, False])
def test_a_kernel_runs_where_its_folder_cannot_be_written(tmp_path, has_home):
    (tmp_path / "outer.py").write_text(f"{IMPORT}@kernel\ndef ask():\n    return 7\n")
    (tmp_path / "__pycache__").touch()  # a file in the folder's place stops even root
    home = str(tmp_path / ("home" if has_home else "__pycache__"))
    runs = [ask(tmp_path, HOME=home, XDG_CACHE_HOME=home) for _ in range(2)]
    assert runs == [(7, 0), (7, has_home)]
