"""Starting or joining Ray, and a recognizer at work on it."""

import logging
import os
import pickle
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import ray
import ray.data

from onoma.errors import OnomaError
from onoma.integrations.tables import tag_table
from onoma.recognizer import Recognizer
from onoma.runtime.threads import all_cores

_LOCAL = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this holds on Linux too. Every port is then on loopback, and Ray does not
    # look for the machine's address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_worker_niceness": "0",  # Or any other busy program would starve the workers.
}
_OBJECT_STORE_BYTES_A_CORE = 128 << 20
_PATIENCE = 10
"""Seconds for a cluster's head to answer."""


@contextmanager
def connect(address: str | None = None, workers: int | None = None) -> Iterator[None]:
    """Joins the cluster at `address`, or else starts a Ray of `workers` cores for this block.

    That Ray listens on loopback only, has no dashboard, and contacts no other machine.
    """
    if ray.is_initialized():
        raise OnomaError("This process is connected to Ray already. Leave out `connect`.")
    with ExitStack() as stack:
        options = _local(stack, workers) if address in (None, "local") else _joining(str(address))
        # Or each job would begin with a false alarm about the arguments of Ray Data's own actors.
        stack.enter_context(
            patch.dict(os.environ, {"RAY_BACKEND_LOG_LEVEL": "fatal", **os.environ})
        )
        stack.callback(ray.shutdown)
        talkative = logging.getLogger("ray.data")
        stack.callback(talkative.setLevel, talkative.level)
        talkative.setLevel(logging.ERROR)
        try:
            ray.init(logging_level=logging.ERROR, log_to_driver=False, **options)
        except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
            raise _unusable(address or "local", error) from None
        yield


def tag_dataset(
    model: Recognizer, dataset: ray.data.Dataset, column: str = "text", batch_size: int = 4096
) -> ray.data.Dataset:
    """The dataset with a column `entities`. The workers need Onoma, but not the model's files."""
    # Tasks, since actors would hold their cores even while the dataset's other steps need them.
    tag = partial(_tag_batch, shared=share_model(model), column=column)
    return dataset.map_batches(tag, batch_format="pyarrow", batch_size=batch_size)


def share_model(model: Recognizer) -> Any:
    """Puts the model where `shared_model` finds it, on any machine of the cluster."""
    # As bytes, or Ray would hand out read-only arrays, for which numba compiles everything again.
    return ray.put(ray.cloudpickle.dumps(model))


@lru_cache(maxsize=1)
def shared_model(shared: Any) -> Recognizer:
    """A worker keeps the model between its tasks."""
    model: Recognizer = pickle.loads(ray.get(shared))
    return model


def _tag_batch(table: Any, shared: Any, column: str) -> Any:
    return tag_table(shared_model(shared), table, column)


def _local(stack: ExitStack, workers: int | None) -> dict[str, Any]:
    stack.enter_context(patch.dict(os.environ, _LOCAL))
    stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
    # Even with no dashboard and no statistics, this server asks the metadata addresses of three
    # clouds where it is running. Ray has no setting for that, and Ray Data does without it.
    stack.enter_context(patch("ray._private.node.Node.start_api_server"))
    cores = min(workers or all_cores(), all_cores())
    return {
        "address": "local",
        "num_cpus": cores,
        "num_gpus": 0,
        "resources": {"TPU": 0},  # Describing one would ask Google's metadata address.
        "include_dashboard": False,
        "object_store_memory": (cores + 2) * _OBJECT_STORE_BYTES_A_CORE,
    }


def _joining(address: str) -> dict[str, Any]:
    if "://" in address:
        raise _unusable(address, "Ray Data works through neither Ray Client nor the dashboard")
    if address != "auto":
        try:  # Ray would go on trying for minutes.
            parts = urlsplit(f"//{address}")
            if not (parts.hostname and parts.port):
                raise ValueError("a host or a port is missing")
            socket.create_connection((parts.hostname, parts.port), _PATIENCE).close()
        except (OSError, ValueError) as error:
            raise _unusable(address, error) from None
    return {"address": address}


def _unusable(address: str, cause: object) -> OnomaError:
    return OnomaError(
        f"The Ray cluster at {address} cannot be used ({cause}). Run this on one of its machines, "
        "or through `ray job submit`, and give `auto` or its head's HOST:PORT as the address."
    )
