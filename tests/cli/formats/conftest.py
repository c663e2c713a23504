"""Fixtures for a module whose own fixture `write` writes a run and returns the arguments that name it."""

import pytest


@pytest.fixture
def evaluate(quadrel, write):
    return lambda *files, **keys: quadrel.json("energy", *write(*files, **keys))["energy"]


@pytest.fixture
def refusal(quadrel, write):
    return lambda *files, **keys: quadrel("energy", *write(*files, **keys), status=2).stderr
