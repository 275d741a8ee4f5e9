import subprocess
import sys

IMPORT = "from bouton.analytics.topology.kernels import kernel, step\n"


def test_a_kernel_is_cached_until_a_step_in_another_file_changes(tmp_path):
    (tmp_path / "outer.py").write_text(
        f"{IMPORT}from inner import answer\n@kernel\ndef ask():\n    return answer()\n"
    )

    def run(value):
        (tmp_path / "inner.py").write_text(f"{IMPORT}@step\ndef answer():\n    return {value}\n")
        code = "from outer import ask; print(ask(), len(ask.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-Bc", code], cwd=tmp_path).split()

    assert [run(1), run(1), run(2)] == [[b"1", b"0"], [b"1", b"1"], [b"2", b"0"]]
