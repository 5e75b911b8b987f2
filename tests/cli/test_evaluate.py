import json

from onoma import Doc, Entity, write


def test_scores_a_model_and_writes_its_page(run, model_folder, tmp_path):
    gold, page = tmp_path / "gold.jsonl", tmp_path / "report.html"
    entities = [Entity(0, 2, "PER"), Entity(2, 3, "VERB"), Entity(4, 6, "LOC")]
    write([Doc("张伟住在北京。", entities)], gold)
    figures = json.loads(run("evaluate", model_folder, gold, "--json", "--report", page).stdout)
    assert (figures["gold"], figures["predicted"], figures["correct"]) == (3, 2, 2)
    assert (figures["seen"]["gold"], figures["unseen"]["gold"]) == (2, 1)
    assert "VERB" in figures["notes"][-1]
    html = page.read_text(encoding="utf-8")
    assert "Training loss" in html
    assert "<h3>Calibration" in html


def test_missing_gold_is_a_users_mistake(run, model_folder, tmp_path):
    result = run("evaluate", model_folder, tmp_path / "absent.txt")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "absent.txt" in result.stderr
