"""Encoders that cannot be had get a clear message before training starts."""

import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import transformers

import onoma
from onoma.nn import hub
from onoma.runtime.hub import is_foreign
from onoma.text.tokens import tokenise


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("他在IBM工作了三年", "chinese"),
        ("Ann works here", "base-cased"),
        ("Ann works at 北京", "multilingual-cased"),
    ],
)
def test_the_default_follows_the_language(text, ending):
    assert hub.default_model(tokenise([text], "words")).endswith(ending)


def test_a_mistyped_path_is_not_taken_for_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    assert is_foreign("dslim/bert-base-NER")
    assert not any(map(is_foreign, ["models/typo", "typo", "./a/b", "a/b/c", tmp_path / "a/b"]))


def test_an_unknown_name_and_a_missing_network_are_told_apart(tmp_path):
    class EmptyHub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

        do_GET = do_HEAD

    script = (
        "from huggingface_hub import constants; from onoma.nn import hub; import onoma\n"
        "for constants.HF_HUB_OFFLINE in (False, True):\n"
        "    try: hub.open_model('nobody/nothing')\n"
        "    except onoma.OnomaError as error: print(error)"
    )
    with HTTPServer(("127.0.0.1", 0), EmptyHub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        environment = os.environ | own | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
        server.shutdown()
    unknown, offline = output.splitlines()
    assert "no such model on the Hugging Face Hub" in unknown
    assert "cannot be reached" in offline


def test_unusable_folders(tiny_encoder, people, tmp_path):
    def refusal(folder):
        with pytest.raises(onoma.OnomaError) as caught:
            onoma.train(people, encoder=folder)
        return str(caught.value)

    assert "no config.json" in refusal(tmp_path)
    folder = shutil.copytree(tiny_encoder(), tmp_path / "encoder")
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    assert "cannot be opened" in refusal(folder)
    weights.rename(folder / "pytorch_model.bin").write_text("version https://git-lfs")
    assert "cannot be opened" in refusal(folder)
    for path in folder.glob("tokenizer*"):
        path.unlink()
    assert "own tokenizer" in refusal(folder)
    transformers.CanineTokenizer().save_pretrained(folder)
    assert "gives no offsets" in refusal(folder)


def test_an_encoder_that_cannot_be_exported_is_refused_before_training(
    tiny_encoder, people, caplog
):
    with caplog.at_level("INFO", "onoma"), pytest.raises(onoma.OnomaError, match="ONNX Runtime"):
        onoma.train(people, encoder=tiny_encoder("fnet"))
    assert "Epoch" not in caplog.text


def test_options_that_do_not_fit(tiny_encoder, tiny_bert, people):
    for options, words in [
        ({"encoder": tiny_encoder(), "preset": "fast"}, "needs a `language-model`"),
        ({"config": tiny_bert(n_layers=3)}, "has 2 layers"),
        ({"device": "cuda:99"}, "no device 'cuda:99'"),
        ({"device": "tpu"}, "Choose from auto, cpu"),
    ]:
        with pytest.raises(onoma.OnomaError, match=words):
            onoma.train(people, **options)
