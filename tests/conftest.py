import pytest
from click.testing import CliRunner

from queuedemo.cli.main import queuedemo


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, which is also where long schedules are saved."""
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "config"))


@pytest.fixture
def cli():
    def invoke(*words, status=0):
        result = CliRunner().invoke(queuedemo, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke
