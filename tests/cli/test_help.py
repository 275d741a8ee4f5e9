import re
import shlex
import subprocess

import pytest

from bouton import cli

APP = cli.build()
COMMANDS = [[name] for name in APP if not name.startswith("-")]
COMMANDS += [["db", name] for name in APP["db"] if not name.startswith("-")]


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_help_has_an_example_that_parses(command, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    assert cli.run([*command, "--help"]) == 0
    examples = re.findall(r"Examples?:\s+bouton (.*)", capsys.readouterr().out)
    assert examples
    for words in map(shlex.split, examples):
        assert words[: len(command)] == command
        APP.parse_args(words, exit_on_error=False)


def test_bash_completes_commands_options_and_choices(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    script = tmp_path / "completion"
    assert cli.run(["--install-completion", "--shell", "bash", "--output", str(script)]) == 0

    def complete(line):
        words = line.split(" ")
        program = (
            f"source {shlex.quote(str(script))}; COMP_WORDS=({shlex.join(words)}); "
            f'COMP_CWORD={len(words) - 1}; _bouton; echo "${{COMPREPLY[@]}}"'
        )
        return subprocess.check_output(["bash", "-c", program], text=True).split()

    assert complete("bouton pol") == ["polarity"]
    assert complete("bouton db ba") == ["backup"]
    assert complete("bouton topology --dir") == ["--directed"]
    assert complete("bouton report --format ") == ["svg", "pdf", "png"]
    assert complete("bouton -C worm cav") == ["cavities"]


def test_help_leaves_wrapping_to_the_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    cli.run(["polarity", "--help"])
    assert "then one method for what those leave open" in capsys.readouterr().out
