import numpy as np

from onoma.text.windows import buckets


def test_a_bucket_ends_when_it_is_full_or_would_need_much_padding():
    lengths = np.array([9, 2, 2, 2, 3, 9])
    assert [group.tolist() for group in buckets(lengths, 45)] == [[1, 2, 3, 4, 0], [5]]
    assert [group.tolist() for group in buckets(lengths, 45, 3)] == [[1, 2, 3, 4], [0, 5]]
