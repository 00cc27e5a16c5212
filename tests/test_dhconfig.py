"""dhconfig on a folder. tests/interop/test_etcd.py has what is particular to etcd."""

import argparse
import re
import sys

import pytest

from deephaven_go import _dhconfig

ROUTING = """\
routing:
  storage: [{name: local, dbRoot: data}]
  dataImportServers:
    main: {endpoint: {tailerPort: 22021, tableDataPort: 22015}}
"""


@pytest.fixture
def dhconfig(tmp_path, monkeypatch, capsys):
    """Runs a command line, and returns what it printed or its error."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DH_ROUTING", "config")
    parser = argparse.ArgumentParser()
    _dhconfig.declare(parser)

    def run(line):
        try:
            _dhconfig.run(parser.parse_args(line.split()))
        except SystemExit as stop:
            return str(stop)
        return capsys.readouterr().out

    (tmp_path / "first.yaml").write_text(ROUTING)
    assert "no routing configuration yet" in run("dis add --name early --claim A")
    assert run("routing import --file first.yaml") == "Stored.\n"
    return run


def test_a_bad_file_is_refused_with_its_lines(dhconfig, tmp_path):
    (tmp_path / "bad.yaml").write_text(ROUTING + "    other: {storage: locale}\n  services: 1\n")
    for command in ("validate", "import --force"):
        error = dhconfig(f"routing {command} --file bad.yaml")
        assert 'routing.yaml:5: there is no storage named "locale". Did you mean "local"?' in error
        assert 'routing.yaml:6: unknown key "services"' in error
    assert dhconfig("routing export").startswith(ROUTING + "#")
    assert dhconfig("routing validate") == "The configuration is valid.\n"
    assert "No such file" in dhconfig("routing import --file absent.yaml")


def test_an_import_does_not_undo_another(dhconfig, tmp_path):
    for name, port in (("mine", "1"), ("yours", "2")):
        dhconfig(f"routing export --file {name}")
        (tmp_path / name).write_text((tmp_path / name).read_text().replace("22021", port))
    assert dhconfig("routing import --file yours") == "Stored.\n"
    assert "somebody has changed" in dhconfig("routing import --file mine")
    assert "would replace" in dhconfig("routing import --file first.yaml")
    assert (tmp_path / "config/routing.yaml").read_text() == ROUTING.replace("22021", "2")
    assert dhconfig("routing import --file mine --force") == "Stored.\n"


def test_a_refused_edit_can_be_resumed(dhconfig, monkeypatch, tmp_path):
    def editor(old, new):
        script = f"import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace{old, new})"
        monkeypatch.setenv("VISUAL", f'{sys.executable} -c "{script}"')

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    editor("22021", "high")
    error = dhconfig("routing edit")
    assert "routing.yaml:4: expected a port" in error
    editor("high", "7")
    assert dhconfig(error.partition("To go on: dhconfig ")[2]) == "Stored.\n"
    assert "127.0.0.1:7 " in dhconfig("dis list")


def test_import_servers_and_their_claims(dhconfig):
    assert dhconfig("dis add --name market --claim Market --claim Orders.New") == "Stored.\n"
    assert "Market is already claimed by" in dhconfig("dis add --name rival --claim Market")
    assert "already an import server named market" in dhconfig("dis add --name market --claim Other")
    assert "cannot name" in dhconfig("dis add --name ../escape --claim Other")
    assert re.search(r"market +down +- +local +- +Market,Orders.New", dhconfig("dis list"))
    explained = dhconfig("routing explain Orders.New")
    assert "it claims Orders.New at dis/market.yaml:4" in explained
    assert "not main: claimed by market" in explained

    dhconfig("dis export --name market --file market.yaml")
    assert "Deleted" in dhconfig("dis delete --name market")
    assert "main (127.0.0.1:22021), stored in" in dhconfig("routing explain Orders.New")
    assert "routing edit" in dhconfig("dis delete --name main")
    assert dhconfig("dis import --name market --file market.yaml --force") == "Stored.\n"
    assert "market" in dhconfig("dis list")
