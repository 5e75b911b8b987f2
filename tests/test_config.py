import pytest

from onoma import OnomaError
from onoma.config import load_config, load_preset, preset_names, preset_text


@pytest.mark.parametrize("name", preset_names())
def test_a_printed_preset_is_a_configuration(name, tmp_path):
    path = tmp_path / "own.toml"
    path.write_bytes(b"\xef\xbb\xbf" + preset_text(name).replace("\n", "\r\n").encode())
    assert load_config(path) == load_preset(name)


def test_a_file_may_give_only_what_differs(tmp_path):
    path = tmp_path / "own.toml"
    path.write_text('preset = "char-lstm-crf"\n[head]\nkind = "softmax"\n[encoder]\nn_layers = 2')
    config = load_config(path)
    assert (config.head.kind, config.head.decoding) == ("softmax", "viterbi")
    assert (config.encoder.n_layers, config.encoder.projection_width) == (2, 100)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["[training]", "epoks = 3"], "own.toml:3: .*epoks"),
        (["[training]", "clip = 1", "epochs = 0"], "own.toml:4: .*epochs"),
        (["[encoder]", 'kind = "mamba"'], "own.toml:3: .*mamba"),
        (["[[embedders]]", 'kind = "lookup"', 'features = ["tokn"]'], "own.toml:4: .*tokn"),
        (["[[embedders]]", 'kind = "lookup"', 'features = ["token"]'], "own.toml:3: .*no width"),
        (["[encoder]", 'kind = "transformer"', "n_heads = 7"], "own.toml:4: .*must divide"),
        (["[training]", 'method = "counts"'], "own.toml:3: .*counts"),
        (["[head"], "not valid TOML.*"),
    ],
)
def test_mistakes_are_named_with_their_line(lines, message, tmp_path):
    path = tmp_path / "own.toml"
    path.write_text("\n".join(['preset = "standard"', *lines]))
    with pytest.raises(OnomaError, match=message):
        load_config(path)
