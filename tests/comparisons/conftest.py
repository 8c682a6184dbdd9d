from functools import partial

import pytest

from aif360_gansan.audit import audit_leakage


@pytest.fixture
def one_attacker(monkeypatch):
    """For tests that look at anything but the attack: the whole panel is most of a small trial's time."""
    monkeypatch.setattr("comparisons.scoring.audit_leakage", partial(audit_leakage, attackers=["linear"]))
