"""Picking the texts that are most worth annotating."""

from onoma.suggesting.pool import suggest

__all__ = ["suggest"]
