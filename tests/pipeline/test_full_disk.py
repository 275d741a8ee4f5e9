"""A disk that fills up."""

from tests.pipeline.child import THOROUGH, Child
from tests.support import contents


def test_bouton_finds_its_disk_full(releases):
    """A limit on the size of files fails a write as a full disk does, at ever later steps."""
    connectome, codes = releases.connectome, []
    config = connectome.workspace.config.read_text()
    for largest in range(400, 9000, 300) if THOROUGH else (400, 1200, 2600):
        releases.next()
        for file in connectome.workspace.state.glob("readings/*"):
            file.unlink()
        with Child(connectome, "refresh", largest=largest) as child:
            codes.append(child.wait())
            assert codes[-1] == 0 or "too large" in child.output, child.output
            assert "Traceback" not in child.output, child.output
        assert connectome.workspace.config.read_text() == config
        releases.check_mended()
    assert codes[0] == 1

    before, file = contents(connectome), connectome.backup()
    for command in (["backup"], ["restore", file, "--force"]):
        with Child(connectome, "db", *command, largest=2000) as child:
            assert child.wait() == 1 and "too large" in child.output, child.output
            assert "Traceback" not in child.output, child.output
    assert list(file.parent.iterdir()) == [file]
    assert contents(connectome) == before
