"""Wrote the folders beside it. It runs on the code of commit 06d721a: see README.md."""

import contextlib
import tempfile
from pathlib import Path
from random import Random

import numpy as np
import torch
import transformers
from msgspec.structs import replace
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

import onoma
from onoma import Doc, Entity
from onoma import config as parts
from onoma.features import radicals
from onoma.features.builtin import builtin_table
from onoma.features.hashing import hash_strings
from onoma.features.lexicon import Lexicon
from onoma.features.vectors import _PIECE_SEED
from onoma.formats.markup import parse_markup
from onoma.training import vocabularies

HERE = Path(__file__).resolve().parent
ZH = [
    "张伟住在北京。李娜从上海来。",
    "昨天，周小龙在南京大学见了刘洋。",
    "王娜  在 广州 工作了１２年\n陈伟没有去过乌鲁木齐",
    "😀𠮷田和Ann在北海住了3天",
    "",
]
EN = [
    "Now Ann Lee lives in Oslo.",
    "Yesterday Carla Finn met Bobby at Lima University in Newport.",
    "İlse  moved from Rome in 2031\r\nEVA\u200c never saw NewYork2 or Bern's lake",
    "Wolfeschlegelsteinhausen works in Café Müller 😀",
]
LONG = "今天天气很好，" * 70 + "陈静住在南京。" + "今天天气很好，" * 70 + "刘洋住在上海。"
PAINS = ["左手和脚疼", "他说右手和头麻。", "今天头疼"]
RULES = """
short_forms = ["ORG"]
values = { DATE = "date" }
layers = { roles = ["HOST"] }
terms = { year = '20\\d\\d' }
pattern = [{ name = "dates", label = "DATE", regex = '{{year}}-\\d+-\\d+', certain = true }]
block = [{ name = "dishes", entries = ["北京烤鸭"] }]
context = [{ name = "hosts", label = "HOST", regex = '(?P<entity><PER>)住在' }]

[[dictionary]]
name = "banks"
label = "ORG"
entries = { "Bank of Ely" = "Ely", "东山银行" = "东山" }
ignore_case = true
"""
RULED = [
    "张伟住在北京烤鸭店。",
    "东山银行（以下简称东行）2024-3-5说，东行在上海。",
    "BANK OF ELY, Oslo",
]


def sentences(frames, names, cities):
    """A tenth have no entities marked, so that the models' scores stay short of 1."""
    rng, docs = Random(0), []
    for number in range(120):
        name, other = rng.sample(names.split(","), 2)
        city = rng.choice(cities.split(","))
        values = {"a": f"[{name}](PER)", "b": f"[{other}](PER)", "c": f"[{city}](LOC)"}
        doc = parse_markup(rng.choice(frames).format(**values))
        docs.append(doc if number % 10 else Doc(doc.text))
    return docs


def chinese(university="{c}大学"):
    frames = ["{a}住在{c}。", "{a}从{c}来。", f"昨天，{{a}}在{university}见了{{b}}。"]
    frames += ["{a} 在 {c} 工作了12年\n{b}没有去过", "今天天气很好，{a}和Ann在{c}住了3天"]
    return sentences(frames, "张伟,李娜,王小明,刘洋,陈静,欧阳锋", "北京,上海,广州,乌鲁木齐,南京")


def english():
    frames = ["Now {a} lives in {c}.", "Yesterday {a} met {b} at {c} University."]
    frames += ["{a} moved from {c} in 2020\n{b} never saw it", "{a} works in {c}"]
    return sentences(frames, "Ann Lee,Bob,Carla Diaz,Dev,Eva,Finn", "Oslo,Rome,New York,Lima,Bern")


def pains():
    docs = []
    for first in ("左手", "右手", "左脚"):
        for second in ("脚", "头", "腰"):
            for opening, pain in (("", "疼"), ("他说", "麻"), ("今天", "疼")):
                at = len(opening)
                pieces = ((at, at + 2), (at + 4, at + 5))
                entities = [
                    Entity(at, at + 5, "SYM", fragments=pieces),
                    Entity(at + 3, at + 5, "SYM"),
                ]
                docs.append(Doc(f"{opening}{first}和{second}{pain}", entities))
    return docs


def tokenised(line, labelled=True):
    """From `word/tag` pairs. The feature column says whether a word is in title case."""
    pairs = [pair.split("/") for pair in line.split()]
    edges = np.cumsum([0, *(len(word) + 1 for word, _ in pairs)]).tolist()
    tokens = [(at, at + len(word)) for at, (word, _) in zip(edges, pairs, strict=False)]
    entities = [Entity(*span, tag) for span, (_, tag) in zip(tokens, pairs, strict=True)]
    column = tuple(str(word.istitle()) for word, _ in pairs)
    text = " ".join(word for word, _ in pairs)
    return Doc(text, entities if labelled else (), tokens=tokens, columns=(column,))


def cut_tables():
    """Cut the pretrained tables down to what these texts use, and the lexicon to twelve words."""
    text = " ".join([*ZH, *EN, *(doc.text for doc in chinese() + english())])
    words = [*text.replace(".", " ").split(), *text, "new", "New", "wolf", "Wolf"]
    tables = {}
    for name in ("chinese", "english", "english-cased"):
        table, cased = builtin_table(name), name.endswith("cased")
        endings = hash_strings(["by", "port", "se", "es", "e"], cased=cased, seed=_PIECE_SEED)
        kept = np.isin(table["keys"], np.append(hash_strings(words, cased=cased), endings))
        tables[name] = table | {key: table[key][kept] for key in ("keys", "values", "scales")}
    classes = {
        "ns": "北京 上海 南京 乌鲁木齐",
        "nt": "南京大学",
        "n": "大学 天气",
        "v": "工作 住 没有",
    }
    classes["t"] = "今天 昨天"
    lexicon = {w: (100 // len(w), kind) for kind, own in classes.items() for w in own.split()}
    tables["lexicon"] = Lexicon.of(lexicon).arrays
    vocabularies.builtin_table = tables.get
    components = {key: value for key, value in radicals.components().items() if key in text}
    radicals.components = lambda: components


def random_bert(folder, docs):
    special = {"cls": "[CLS]", "pad": "[PAD]", "sep": "[SEP]", "unk": "[UNK]", "mask": "[MASK]"}
    letters = sorted({letter for doc in docs for letter in doc.text} - set(" \n"))
    pieces = [*special.values(), "lives", *letters, *(f"##{x}" for x in letters if x.isascii())]
    backend = Tokenizer(models.WordPiece({p: n for n, p in enumerate(pieces)}, unk_token="[UNK]"))
    backend.normalizer = normalizers.BertNormalizer(lowercase=False)
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    names = {f"{role}_token": token for role, token in special.items()}
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **names).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 66}
    shape = {"num_hidden_layers": 1, "num_attention_heads": 2, "initializer_range": 0.1}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(pieces), **sizes, **shape)
    transformers.BertModel(config).save_pretrained(folder)


def preset(name, **changes):
    """The preset with every lookup eight numbers wide."""
    config = parts.load_preset(name)
    embedders = [
        replace(part, width=8, pretrained_width=8) if getattr(part, "features", ()) else part
        for part in config.embedders
    ]
    changes.setdefault("embedders", config.embedders if config.is_linear else tuple(embedders))
    if config.training.method == "gradient":
        rates = {"learning_rate": 0.02, "language_model_learning_rate": 0.01}
        changes["training"] = replace(config.training, dropout=0.1, patience=None, **rates)
    return replace(config, **changes)


def train(docs, config, **options):
    return onoma.train(docs, dev=docs, config=config, epochs=10, **options)


def store(name, model, texts):
    model.save(HERE / name)
    onoma.write(onoma.load(HERE / name).tag_many(texts), HERE / name / "expected.jsonl")


def main():
    cut_tables()
    zh, en = chinese(), english()
    token, lstm = parts.Lookup(features=("token",), width=8), parts.Recurrent(hidden_width=8)
    small = parts.Convolution(dilations=(1, 3))

    store("standard-zh", train(zh, preset("standard")), [*ZH, LONG])
    store("standard-en", train(en, preset("standard")), EN)
    store("hmm", train(zh + en, preset("hmm")), ZH + EN)
    store("linear", train(en, preset("crf", tokens="parts")), EN)

    spelling = (token, parts.Spelling(letter_width=4, width=8))
    store("spelling-lstm", train(en, preset("cnn-lstm-crf", embedders=spelling, encoder=lstm)), EN)
    by_parts = (token, parts.Radicals(component_width=4, hidden_width=4))
    projected = replace(lstm, projection_width=8)
    config = preset("radical-lstm-crf", embedders=by_parts, encoder=projected)
    store("radicals-lstm", train(zh, config), ZH)
    gru = replace(lstm, cell="gru", n_layers=2)
    store("characters-gru", train(zh + en, preset("char-gru-crf", encoder=gru)), ZH + EN)
    Path("vectors.txt").write_text("ann 1 0\nbobby 1 0\nbob 1 0\noslo 0 1\nnewport 0 1\n")
    config = preset("word-rnn-crf", encoder=replace(lstm, cell="rnn"))
    store("vectors-rnn", train(en, config, vectors="vectors.txt"), EN)
    attention = parts.Transformer(n_layers=1, n_heads=2, hidden_width=8)
    config = preset("transformer-crf", encoder=attention, head=parts.Head(kind="softmax"))
    store("attention-softmax", train(en, config), EN)

    nested = chinese("[[{c}大学](ORG)](SCHOOL)")
    fast = preset("fast", encoder=small)
    store("layers", train(nested + pains(), fast), ZH + PAINS)
    store("span", train(nested, replace(fast, head=parts.Head(kind="span"))), ZH)

    lines = [
        f"{a} {b} 在 {c} 工作"
        for a in ("张伟", "他")
        for b in ("今天", "没有")
        for c in ("北京", "大学")
    ]
    Path("words.txt").write_text("\n".join(lines * 4), "utf-8")
    words = list(onoma.read("words.txt", format="segmented"))
    store("segmenter", train(words, fast), ZH[:2])
    tagged = ["Ann/N lives/V in/P New-York/N", "in/P Oslo/N Bob/N met/V Eva/N", "Dev/N works/V"]
    texts = [tokenised(line, labelled=False) for line in (tagged[0], "Zoe/N sings/V in/P Graz/N")]
    store("columns", train([*map(tokenised, tagged)] * 10, fast), texts)

    random_bert("random-bert", zh + en)
    for precision in ("float", "int8"):
        part = parts.LanguageModel(name="random-bert", precision=precision)
        texts = [*ZH, *EN, LONG] if precision == "float" else [ZH[0], EN[0]]
        store(f"bert-{precision}", train(zh + en, preset("bert", embedders=(part,))), texts)
    part = parts.LanguageModel(name="random-bert", precision="float", frozen=True)
    store("bert-frozen", train(en, preset("bert-frozen", embedders=(part,), encoder=lstm)), EN)

    Path("rules.toml").write_text(RULES, "utf-8")
    Path("names.txt").write_text(
        "周小龙\tPER\n王小明\tPER\nAnn Lee\tPER\n北海\tLOC\n上海\tLOC\n", "utf-8"
    )
    Path("kb.csv").write_text(
        "id,name,aliases,type\nC1,上海市,上海,LOC\nB1,东山银行,,ORG\n", "utf-8"
    )
    ruled = train(zh + en, fast, rules="rules.toml", dictionary="names.txt")
    ruled.save("ruled")
    store("rules", onoma.load("ruled", kb="kb.csv"), ZH + RULED)
    packed = onoma.Recognizer(onoma.load(HERE / "hmm").bundle, onoma.load("zh-judicial").knowledge)
    store("pack-rules", packed, ["（2018）沪01民初937号：被告张伟住在北京。2024年3月12日开庭。"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        main()
