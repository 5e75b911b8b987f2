import threading
import time

import pytest

from onoma.runtime.threads import map_in_order


@pytest.mark.parametrize("workers", [1, 2, 4])
def test_keeps_order_on_no_more_threads_than_asked(workers):
    threads = set()

    def work(job):
        threads.add(threading.get_ident())
        time.sleep(job % 3 / 1000)
        return job * job

    assert list(map_in_order(work, range(50), workers)) == [job * job for job in range(50)]
    assert len(threads) <= workers


def test_passes_on_an_error():
    with pytest.raises(ZeroDivisionError):
        list(map_in_order(lambda job: 1 / job, [3, 2, 1, 0, 1], 2))
