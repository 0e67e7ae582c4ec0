import socket

import pytest

from driftcat.errors import SettingsError
from driftcat.serve.access import check_exposure
from made_up_model_file import FILE
from serving import serving
from support import driftcat

TOKEN = "0123456789abcdef-token"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "0", "192.0.2.1", "localhost.example", "127.0.0.1.example"])
def test_an_address_that_is_not_loopback_needs_a_token(host):
    with pytest.raises(SettingsError, match="needs a token"):
        check_exposure(host, None)
    check_exposure(host, TOKEN)


@pytest.mark.parametrize("token", ["", "short", f"{TOKEN} {TOKEN}", f"{TOKEN}鍵"])
def test_a_weak_or_unsendable_token_is_refused_and_not_shown(token):
    with pytest.raises(SettingsError, match="at least 16") as raised:
        check_exposure("127.0.0.1", token)
    assert TOKEN not in str(raised.value)


def test_a_token_guards_every_route_and_is_never_logged(tmp_path):
    FILE.write(path := tmp_path / "archive.model")
    with serving("--model", path, "--set", "publishing.min_confidence=0.99", DRIFTCAT_TOKEN=TOKEN) as service:
        body = {"articles": [{"text": "地震"}]}
        for wrong in ("", TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN[:-1]}", "Bearer é"):
            assert service.call("/predict", body, Authorization=wrong)[0] == 401
        assert {service.call(f"{route}?token={TOKEN}")[0] for route in ("/health", "/openapi.json")} == {401}
        status, response = service.call("/predict", body, Authorization=f"Bearer {TOKEN}", Host="news.example")
        assert (status, response["predictions"][0]["category"]) == (200, None)
        service.process.terminate()
        assert service.process.wait() == 0
        assert TOKEN not in service.log.read_text()


def test_mistakes_at_the_start_are_named(tmp_path, monkeypatch):
    monkeypatch.delenv("DRIFTCAT_TOKEN", raising=False)
    FILE.write(path := tmp_path / "archive.model")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, message in {
            (): "either --store DIR or --model FILE",
            ("--store", tmp_path, "--model", path): "either --store DIR or --model FILE",
            ("--store", f"file:{tmp_path}"): "no finished run",
            ("--store", "elsewhere:/store"): "starts no JVM",
            ("--model", tmp_path / "missing"): "Cannot read",
            ("--model", path): "Cannot listen",
        }.items():
            assert message in driftcat("serve", *arguments, "--port", taken.getsockname()[1], exits=2).output
