import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma.features.pieces import Pieces
from onoma.nn import hub
from onoma.text.tokens import tokenise
from onoma.text.windows import Sequences, segments


@pytest.fixture(scope="module", params=["bert", "roberta", "xlm-roberta", "gpt2"])
def encoder(request, tiny_encoder):
    opened = hub.open_model(str(tiny_encoder(request.param)))
    arrays = hub.describe(opened, by_last=hub.is_causal(opened.model))
    assert arrays["by_last"][0] == (request.param == "gpt2")
    return Pieces(arrays), arrays, opened.tokenizer


def batch_of(texts):
    tokens = tokenise(texts, "words")
    return Sequences(tokens.characters, tokens.table, segments(tokens, across_lines=False))


TEXTS = st.text(st.sampled_from("Ann lives 张伟𠮷\u200c\u0301\ud800ＡＢİ㈱.#[]"), max_size=300)


@given(st.lists(TEXTS.map("好".__add__), min_size=1, max_size=3))
def test_each_token_has_a_cell_of_its_own_however_long_the_text(encoder, texts):
    pieces, arrays, _ = encoder
    batch = batch_of(texts)
    inputs = pieces(batch)
    own = pieces.of_tokens(batch.characters, batch.table)
    anchors = [ids[-1 if arrays["by_last"][0] else 0] for ids in own]
    assert inputs["pieces"].ravel()[inputs["cells"]].tolist() == anchors
    assert len(set(inputs["cells"].tolist())) == len(batch.table)
    assert inputs["pieces"].shape[1] <= arrays["positions"][0]
    rows, steps = np.divmod(inputs["cells"], inputs["pieces"].shape[1])
    assert (steps >= len(arrays["opening"])).all()
    assert (steps < inputs["lengths"][rows] - len(arrays["closing"])).all()


def test_plain_text_gets_the_pieces_that_the_model_was_pretrained_on(encoder):
    pieces, _, tokenizer = encoder
    text = " Now Bob lives in Rome"
    marks = tokenizer.convert_tokens_to_ids(["▁", "Ġ"])
    expected = [piece for piece in tokenizer(text)["input_ids"] if piece not in marks]
    assert pieces(batch_of([text]))["pieces"].tolist() == [expected]


def test_what_is_invisible_or_unknown_falls_back_to_a_plain_form(tiny_encoder):
    pieces = Pieces(hub.describe(hub.open_model(str(tiny_encoder())), by_last=False))
    grid = pieces(batch_of(["lives", "li\u200cves", "LIVES", "ｌｉｖｅｓ"]))["pieces"]
    assert (grid == grid[0]).all()
