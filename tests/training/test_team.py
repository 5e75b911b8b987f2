"""Several processes, and accumulation, take the steps that one large batch would."""

import json
import shutil
import socket
import subprocess
import sys

import numpy as np

import onoma

CONFIG = """
[[embedders]]
kind = "language-model"
name = {encoder}
precision = "float"
[[embedders]]
kind = "lookup"
features = ["token"]
width = 8
[training]
accumulation = {accumulation}
"""


def test_two_processes_train_the_model_that_one_does(people, tiny_encoder, tmp_path):
    quiet = tiny_encoder(hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    encoder = json.dumps(str(shutil.copytree(quiet, tmp_path / "encoder")))
    onoma.write(people, data := tmp_path / "people.jsonl")
    for count in (1, 2):
        (tmp_path / f"{count}.toml").write_text(CONFIG.format(encoder=encoder, accumulation=count))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = ["torch.distributed.run", "--nproc-per-node=2", f"--master-port={port}"]
    arguments = ["train", data, "--dev", data, "--config", tmp_path / "1.toml", "--epochs", "2"]
    result = subprocess.run(
        [sys.executable, "-m", *launcher, "-m", "onoma", *arguments, "-o", tmp_path / "model"],
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("Saved") == result.stderr.count("Epoch 2/2") == 1
    assert not (tmp_path / "model.checkpoint").exists()

    team = onoma.load(tmp_path / "model")
    whole, halves = (
        onoma.train(data, data, config=tmp_path / f"{n}.toml", epochs=2) for n in (1, 2)
    )
    losses = [[epoch.loss for epoch in model.history] for model in (team, halves, whole)]
    np.testing.assert_allclose(losses[:2], [losses[2]] * 2, rtol=0.01)
    for name in ("head.output.weight", "embedders.1.table"):
        np.testing.assert_allclose(
            team.bundle.weights[name], halves.bundle.weights[name], atol=5e-3
        )
