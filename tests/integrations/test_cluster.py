import socket

import pytest

from onoma import OnomaError
from onoma.integrations.cluster import connect


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("127.0.0.1:{}", "refused"),
        ("127.0.0.1", "port is missing"),
        ("ray://127.0.0.1:{}", "Client"),
    ],
)
def test_an_unusable_address_is_refused_at_once(address, cause):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(OnomaError, match=cause), connect(address.format(deaf.getsockname()[1])):
            pass
