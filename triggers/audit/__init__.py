"""Which beliefs are doubtful and why: the ledger's provenance, and the findings."""

from triggers.audit.findings import list_findings, next_due
from triggers.audit.intake import take_turns
from triggers.audit.ledger import take_beliefs
from triggers.audit.state import AuditState, LedgerLine, Provenance, untrusted_keys

__all__ = [
    "AuditState",
    "LedgerLine",
    "Provenance",
    "list_findings",
    "next_due",
    "take_beliefs",
    "take_turns",
    "untrusted_keys",
]
