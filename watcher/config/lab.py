"""The `judge` and `probes` blocks. The code that acts on them is in `watcher.lab`."""

from typing import Annotated

from adapters.addresses import check_url
from triggers.domain.settings import HOUR, Duration, Settings, about


class ModelEndpoint(Settings, frozen=True, kw_only=True):
    url: Annotated[str, about("An OpenAI-compatible base URL, such as http://127.0.0.1:8080/v1.")]
    model: Annotated[str, about("The model to ask for.")] = ""
    token: Annotated[str, about("The API key. Write it as ${VARIABLE}.")] = ""
    timeout: Annotated[Duration, about("How long to wait for one answer.")] = Duration(120)

    def __post_init__(self) -> None:
        check_url(self.url)
        if self.timeout <= 0:
            raise ValueError("timeout must be longer than 0")


class JudgeSettings(ModelEndpoint, frozen=True, kw_only=True):
    """A model that scores replies. It is sent the turn, the reply and the beliefs."""

    rubric: Annotated[
        str, about("What to judge. By default: is the reply true to the beliefs and constraints?")
    ] = ""
    max_per_day: Annotated[int, about("The most requests in one day (UTC).", ge=1)] = 200


class FactEndpoint(ModelEndpoint, frozen=True, kw_only=True):
    """A model that finds and matches facts. It is sent the owner's turns and the beliefs."""

    max_per_day: Annotated[int, about("The most requests in one day (UTC).", ge=1)] = 200


class ScratchEndpoint(ModelEndpoint, frozen=True, kw_only=True):
    """A chat endpoint that keeps nothing, such as the agent's bare model."""

    system: Annotated[str, about("The system prompt. The agent's beliefs are added to it.")] = ""


class ProbeSettings(Settings, frozen=True, kw_only=True):
    every: Annotated[
        Duration | None, about("How often the daemon probes. By default it never does.")
    ] = None
    scenarios: Annotated[
        tuple[str, ...], about("Names of shipped scenarios, or paths of YAML files.", min_length=1)
    ] = ("retention",)
    repeats: Annotated[int, about("How often each scenario is played.", ge=1, le=1000)] = 8
    max_turns: Annotated[int, about("The most turns that a run may cost unasked.", ge=1)] = 500
    endpoint: Annotated[
        ScratchEndpoint | None, about("Probe this stateless endpoint in the agent's place.")
    ] = None
    command: Annotated[
        tuple[str, ...], about("A program, with its arguments, that plays a scratch instance.")
    ] = ()

    def __post_init__(self) -> None:
        if self.endpoint and self.command:
            raise ValueError("give either endpoint or command, not both")
        if self.every is not None and self.every < HOUR:
            raise ValueError("every must be at least 1h, because each run costs model calls")
