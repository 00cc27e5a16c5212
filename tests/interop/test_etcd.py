"""The routing configuration in a real etcd."""

import base64
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.services import Etcd, Service, fetch
from benchmarks.waiting import until
from deephaven_go import DHError, _core, db, empty_table


@pytest.fixture(autouse=True)
def _own_key_and_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("DH_ROUTING_KEY", "a key for tests")
    monkeypatch.setenv("DH_ETCD_CACHE", str(tmp_path / "cache"))


def dhconfig(address, command, **arguments):
    return _core.routing_command(json.dumps({"config": address, "command": command, **arguments}))


def routing(root, endpoint=""):
    server = f"main: {{endpoint: {{serviceRegistry: registry{endpoint}}}}}"
    return f"routing:\n  storage: [{{name: s, dbRoot: {root}}}]\n  dataImportServers:\n    {server}\n"


def succeeds(*arguments, **more):
    try:
        return dhconfig(*arguments, **more)
    except DHError:
        return None


def test_concurrent_edits_neither_vanish_nor_collide(tmp_path):
    with Etcd(tmp_path / "etcd") as etcd, ThreadPoolExecutor(8) as pool:
        dhconfig(etcd.address, "routing import", text=routing(tmp_path))
        added = pool.map(lambda i: succeeds(etcd.address, "dis add", name=f"s{i}", claim=[f"N{i // 2}"]), range(16))
        assert sum(map(bool, added)) == 8
        claims = [line.split()[-1] for line in dhconfig(etcd.address, "dis list").splitlines()[2:]]
        assert sorted(claims) == [f"N{i}" for i in range(8)]

        exported = dhconfig(etcd.address, "routing export")
        edits = pool.map(lambda i: succeeds(etcd.address, "routing import", text=f"# {i}\n{exported}"), range(8))
        assert sum(map(bool, edits)) == 1
        with pytest.raises(DHError, match="no routing configuration"):
            dhconfig(etcd.address + "/another", "routing export")


def test_a_bad_configuration_written_past_dhconfig_is_refused(tmp_path):
    with Etcd(tmp_path / "etcd") as etcd:
        dhconfig(etcd.address, "routing import", text=routing(tmp_path))
        with Service("dis", etcd.address, "--name", "main") as dis:
            dis.ready()
            pair = {"key": b"/deephaven_go/config/routing", "value": b"routing: {storge: 1}"}
            fetch(etcd.url + "/v3/kv/put", {name: base64.b64encode(text).decode() for name, text in pair.items()})
            assert "storge" in json.loads(dis.printed("refused a bad routing"))["error"]
            dis.kill()
            assert dis.start().ready().health()["status"] == "degraded"
            dhconfig(etcd.address, "routing import", text=routing(tmp_path), force=True)
            until(lambda: dis.health()["status"] == "ok", "the server has the mended configuration")

            until(lambda: "down" not in dhconfig(etcd.address, "dis list"), "the server is registered")
            key = base64.b64encode(b"/deephaven_go/registry/main").decode()
            until(lambda: "deleted" in fetch(etcd.url + "/v3/kv/deleterange", {"key": key}), "its key is deleted")
            until(lambda: "down" not in dhconfig(etcd.address, "dis list"), "it has registered again")
            dis.kill()
            until(lambda: "down" in dhconfig(etcd.address, "dis list"), "its lease has run out", pause=0.2)


def test_tls_and_credentials(tmp_path, keys, monkeypatch):
    with Etcd(tmp_path / "etcd") as plain:
        for path, body in (
            ("user/add", {"name": "root", "password": "p@ss"}),
            ("role/add", {"name": "root"}),
            ("user/grant", {"user": "root", "role": "root"}),
            ("enable", {}),
        ):
            assert "error" not in fetch(f"{plain.url}/v3/auth/{path}", body)
    ca, certificate, key = keys / "authority.pem", keys / "broker.pem", keys / "broker.key"
    options = ("--cert-file", certificate, "--key-file", key, "--client-cert-auth", "--trusted-ca-file", ca)
    with Etcd(tmp_path / "etcd", "https", options) as etcd, ThreadPoolExecutor() as pool:

        def address(login, authority=ca):
            query = f"ca={authority}&cert={keys / 'client.pem'}&key={keys / 'client.key'}"
            return f"etcds://{login}127.0.0.1:{etcd.port}?{query}"

        good = address("root:p%40ss@")
        distrusted = pool.submit(dhconfig, address("root:p%40ss@", keys / "stranger.pem"), "routing export")
        dhconfig(good, "routing import", text=routing(tmp_path, ", tls: true"))
        for login, answer in (("root:wrong@", "authentication failed"), ("", "permission denied")):
            with pytest.raises(DHError, match=answer):
                dhconfig(address(login), "routing export")

        monkeypatch.setenv("DH_ROUTING_CA", str(ca))
        with Service("dis", good, "--name", "main", "--tls-cert", certificate, "--tls-key", key) as dis:
            assert json.loads(dis.ready().printed("listening"))["tls"]
            script = (
                "import sys, deephaven_go as d; db = d.db.open(sys.argv[1]); t = d.empty_table(3).update('N = ii');"
                "db.add_partitioned_table_schema('A', 'B', 'Day', t); db.append_live_table('A', 'B', 'day', t);"
                "print(db.live_table('A', 'B', is_refreshing=False).size)"
            )
            assert subprocess.check_output([sys.executable, "-c", script, good], text=True) == "3\n"
            dis.child.terminate()
            assert dis.wait() == 0
            assert json.loads(dis.lines[-1])["msg"] == "stopped"
            assert "p@ss" not in "".join(dis.lines)
        assert "certificates" in str(distrusted.exception())


def test_a_folder_moves_to_etcd(tmp_path):
    folder, rows = tmp_path / "laptop", empty_table(3).update("N = ii")
    with db.open(folder) as laptop:
        laptop.add_partitioned_table_schema("A", "B", "Day", rows)
        laptop.append_live_table("A", "B", "day", rows)
    with Etcd(tmp_path / "etcd") as etcd:
        dhconfig(etcd.address, "routing import", text=routing(folder).replace("main:", "embedded:"))
        assert dhconfig(etcd.address, "schema copy", **{"from": str(folder)}) == "Schemas copied: 1.\n"
        with Service("dis", etcd.address, "--name", "embedded") as dis, db.open(etcd.address) as cluster:
            dis.ready()
            cluster.append_live_table("A", "B", "day", rows)
            assert [row.N for row in cluster.live_table("A", "B", is_refreshing=False).iter_tuple()] == [0, 1, 2] * 2
