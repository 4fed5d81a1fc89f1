import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import dialog_latent
from dialog_latent.predictors.reply import ReplyPredictor
from dialog_latent.serving import limits

httpx = pytest.importorskip("httpx")
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
        yield client


def test_models_are_listed_without_paths(client):
    assert {each["name"]: each["tasks"] for each in client.get("/api/models").json()["models"]} == {
        "first": ["reply", "sentence"],
        "first-2": ["reply", "sentence"],
        "vae": ["sentence"],
    }


def test_input_and_output_are_the_predictors(client, cgan_archive, vae_archive):
    request = {"context": ["Hi.", "Ça va? \ud83d"], "seed": 4, "num_responses": 3, "id": 7}
    response = client.post("/api/reply", content=json.dumps(request), headers=JSON)
    assert response.json() == dialog_latent.load(cgan_archive, -1).predict_json(request)
    assert "set-cookie" not in response.headers
    request = {"interpolate": ["Hello.", "Thank you."], "steps": 3}
    response = client.post("/api/sentence?model=vae", json=request)
    assert response.json() == dialog_latent.load(vae_archive, -1).predict_json(request)


def test_a_reply_model_without_a_vae_only_replies(cgan_archive, monkeypatch):
    from dialog_latent.serving import worker

    archive = worker.open_archive(cgan_archive)
    del archive.model.vae
    monkeypatch.setattr(worker, "open_archive", lambda *_: archive)
    with worker.Worker([cgan_archive], -1) as served:
        assert [list(model.predictors) for model in served.models.values()] == [["reply"]]


def test_concurrent_requests_share_one_thread_and_keep_their_answers(client, monkeypatch):
    threads, predict = set(), ReplyPredictor.predict_json

    def recording(self, inputs):
        threads.add(threading.get_ident())
        return predict(self, inputs)

    def ask(seed):
        return client.post("/api/reply", json={"context": f"Is it {seed}?", "seed": seed}).json()

    monkeypatch.setattr(ReplyPredictor, "predict_json", recording)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(16))) == list(map(ask, range(16)))
    assert len(threads) == 1


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("reply", b"{", 400, "not valid JSON"),
        ("reply", b"\xff", 400, "UTF-8"),
        ("reply", b"[" * 50_000, 400, "not valid JSON"),
        ("reply", b'{"context": "Hi", "id": NaN}', 400, "not valid JSON"),
        ("reply", [], 400, "expected an object"),
        ("reply", {"context": [1]}, 400, "list of strings"),
        ("reply", {"context": "Hi", "seed": "\ud83d"}, 400, "seed must be a whole number"),
        ("reply", {"context": "Hi", "num_responses": 51}, 400, "limit of 50"),
        ("reply", {"context": ["Hi"] * 51}, 400, "limit of 50"),
        ("reply", {"context": "a" * 1001}, 400, "limit of 1000 characters"),
        ("reply", {"context": "Hi", "id": "a" * limits.MAX_BYTES}, 413, "limit of 65536 bytes"),
        ("reply", {"context": "Hi", "candidates": ["Hi"] * 51}, 400, "limit of 50"),
        ("reply", {"context": "Hi", "knowledge": [{"a": "b" * 1001}]}, 400, "limit of 1000"),
        ("sentence", {"sample": 51}, 400, "limit of 50"),
        ("sentence", {"interpolate": ["a", "b"], "steps": 51}, 400, "limit of 50"),
        ("reply?model=vae", {"context": "Hi"}, 404, "one of: first, first-2"),
        ("other", {}, 404, "no model here"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(client, route, body, status, cause):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = client.post(f"/api/{route}", content=content, headers=JSON)
    assert response.status_code == status and cause in response.json()["error"]


def test_a_body_of_unstated_length_is_limited(client):
    chunks = iter([b" " * limits.MAX_BYTES, b"{}"])
    assert client.post("/api/reply", content=chunks, headers=JSON).status_code == 413


def test_other_sites_cannot_use_it(client):
    assert client.post("/api/reply", content='{"context": "Hi"}').status_code == 415
    assert client.get("/api/models", headers={"Host": "other.invalid"}).status_code == 400
    assert "default-src 'none'" in client.get("/").headers["content-security-policy"]


@pytest.mark.parametrize("path", ["/docs", "/openapi.json", "/static/app.js", "/%2e%2e/app.py"])
def test_nothing_else_is_served(client, path):
    assert client.get(path).status_code == 404
