"""What every check returns."""

from collections.abc import Sequence

import msgspec

from triggers.domain.reasons import Reason
from triggers.due import Due
from triggers.effects import ModelJob


class CheckResult(msgspec.Struct, frozen=True, kw_only=True):
    reasons: Sequence[Reason] = ()  # each calls for a nudge
    findings: Sequence[Reason] = ()  # each only warns
    model_jobs: Sequence[ModelJob] = ()
    due: Sequence[Due] = ()  # when the result could next differ
