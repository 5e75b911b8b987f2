def _statuses(client, *header_sets):
    return {client.post("/tag", json={"text": ""}, headers=h).status_code for h in header_sets}


def test_the_host_must_be_this_machine(serving):
    client = serving(local_name="laptop")
    own = ["localhost", "LOCALHOST:80", "127.0.0.1:9", "127.0.1.1", "[::1]:8000", "laptop:1"]
    others = ["site.example", "localhost.example", "127.0.0.1.example", "a@localhost", "[::2]", ""]
    assert _statuses(client, *({"Host": host} for host in own)) == {200}
    assert _statuses(client, *({"Host": host} for host in others)) == {403}
    assert client.get("/", headers={"Host": "site.example"}).status_code == 403


def test_pages_of_other_sites_may_not_post(client):
    own = [
        {"Origin": str(client.base_url)},
        {"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"},
    ]
    others = [{"Origin": origin} for origin in ("http://site.example", "http://127.0.0.1", "null")]
    others += [{"Sec-Fetch-Site": site} for site in ("cross-site", "same-site")]
    assert _statuses(client, *own) == {200}
    assert _statuses(client, *others) == {403}
    assert client.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_a_key_guards_all_but_health_and_the_empty_page(serving):
    client = serving(key="sesame", local_name=None)
    wrong = [b"Bearer sesam", b"Bearer", b"Basic sesame", b"sesame", b"Bearer \xff"]
    assert _statuses(client, {}, *({"Authorization": value} for value in wrong)) == {401}
    assert _statuses(client, {"Authorization": "bearer sesame", "Host": "ner.example"}) == {200}
    for path in ("/info", "/metrics", "/page/file", "/health/", "/assets/%2e%2e/info"):
        assert client.get(path).status_code == 401
    for path in ("/", "/assets/page.js", "/health", "/openapi.json"):
        assert client.get(path).status_code == 200
