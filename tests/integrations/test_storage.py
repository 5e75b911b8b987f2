import pytest

from onoma import OnomaError
from onoma.integrations.storage import Shards


def test_two_jobs_in_one_folder_do_not_mix(tmp_path):
    first, second = Shards(str(tmp_path)), Shards(str(tmp_path))
    first.begin({"input": "a"}, resume=False)
    second.begin({"input": "b"}, resume=False)
    second.put("part-0", b"second")
    first.put("part-0", b"first")
    with pytest.raises(OnomaError, match="Another run has taken this folder over"):
        first.publish(["part-0"], ".jsonl")
    second.publish(["part-0"], ".jsonl")
    assert (tmp_path / "part-0.jsonl").read_bytes() == b"second"
