"""The folder that the manual's examples run in, with a stand-in for each file of the reader's."""

import functools
import shutil
from importlib import import_module
from pathlib import Path

import pytest
import xlsxwriter

import onoma

EXAMPLES = Path(__file__).parents[2] / "examples"
NOTICE = "本院定于2024年3月12日下午2时在第三法庭审理王芳诉李强离婚纠纷一案。\n"
NEWS = "".join(f"高勇，男，{year}年加入中国人民银行，任董事。\n" for year in range(2000, 2020))
UD = "1 I I PRON _ _ 2 nsubj _ _\n2 live live VERB _ _ 0 root _ _\n\n".replace(" ", "\t")
CHUNKS = "Ann NNP B-NP\nLee NNP I-NP\nsings VBZ B-VP\n. . O\n\n"
TEXTS = {
    "news.txt feed.txt texts/a.txt reports/a.txt": NEWS,
    "notices.txt notices/a.txt judgements/a.txt 公告/a.txt": NOTICE,
    "names.txt causes.txt": "高勇\n王芳\n",
    "courts.csv": "id,name\nC1,北京市海淀区人民法院\n",
    "own.toml rules.toml": '[[dictionary]]\nlabel = "ORG"\nentries = ["中国人民银行"]\n',
    "output.txt": "Ann B-PER B-PER\nsings O B-PER\n",
    "conll2000/train.txt conll2000/test.txt chunks.conll": CHUNKS * 5,
    "zh_gsdsimp-ud-dev.conllu zh_gsdsimp-ud-test.conllu": UD * 5,
    "en_ewt-ud-dev.conllu en_ewt-ud-test.conllu": UD * 5,
}
ANNOTATED = (
    "train.bmes dev.bmes test.bmes gold.bmes train.conll train.jsonl dev.jsonl test.jsonl "
    "all.jsonl new.jsonl old.jsonl predicted.jsonl export.json export.jsonl corrected.jsonl"
)
ENCODERS = "google-bert/bert-base-chinese FacebookAI/roberta-base"


@pytest.fixture(scope="session")
def stand_ins(tiny_encoder, tmp_path_factory):
    root = tmp_path_factory.mktemp("stand-ins")
    shutil.copytree(EXAMPLES, root / "examples")
    for names, text in TEXTS.items():
        for path in (root / name for name in names.split()):
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8")
    docs = list(onoma.read(EXAMPLES / "resumes/dev.bmes"))
    for name in ANNOTATED.split():
        onoma.write(docs, root / name)
    for name in ("brat-folder", "more"):
        onoma.write(docs, root / name, format="brat")
    for name in ("cases.xlsx", "案件.xlsx"):
        with xlsxwriter.Workbook(root / name) as book:
            book.add_worksheet().write_column(0, 0, ["正文", NOTICE])
    onoma.train(EXAMPLES / "resumes/train.bmes", preset="fast", epochs=4).save(root / "model")
    shutil.copytree(root / "model", root / "bert-model")
    # A folder comes before the model of that name on the Hub.
    for name in ENCODERS.split():
        shutil.copytree(tiny_encoder(task="ForMaskedLM"), root / name)
    classifier = tiny_encoder(task="ForTokenClassification", labels=("B-PER", "I-PER", "O"))
    shutil.copytree(classifier, root / "dslim/bert-base-NER")
    return root


@pytest.fixture
def workplace(stand_ins, tmp_path, monkeypatch):
    """Moves into a copy of the stand-ins, and cuts every training short."""
    monkeypatch.chdir(shutil.copytree(stand_ins, tmp_path / "workplace"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    for home, name, brief in [
        ("training", "train", {"epochs": 1}),
        ("training.distilling", "distill", {"epochs": 1, "copies": 1}),
        ("training.pretraining", "pretrain", {"steps": 1}),
    ]:
        module = import_module(f"onoma.{home}")
        monkeypatch.setattr(module, name, functools.partial(_call, getattr(module, name), brief))


def _call(function, brief, /, *arguments, **options):
    return function(*arguments, **options | brief)
