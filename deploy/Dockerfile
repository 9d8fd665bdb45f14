# Build from the top of the checkout: docker build -f deploy/Dockerfile -t beliefwatch .
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
# "postgres" adds what `database` needs.
ARG EXTRA=
ENV UV_PROJECT_ENVIRONMENT=/opt/beliefwatch UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never
WORKDIR /src
RUN python3 -m pip install --quiet --no-cache-dir --target /opt/uv uv==0.13.15
COPY . .
RUN /opt/uv/bin/uv sync --quiet --locked --no-dev --no-editable ${EXTRA:+--extra "$EXTRA"}
# The model that finds facts, so that a container needs no download and no place to keep one.
RUN /opt/beliefwatch/bin/python -m watcher.models.model_files /opt/beliefwatch/fact-model

FROM ${BASE}
# git dates the beliefs of an agent that keeps them in a repository.
RUN apt-get update && apt-get install --yes --no-install-recommends git && rm -rf /var/lib/apt/lists/*
# As a link, /etc/localtime would lead the mount of the host's zone onto the image's file for UTC.
RUN rm -f /etc/localtime /etc/timezone
COPY --from=build /opt/beliefwatch /opt/beliefwatch
# A new volume takes its folder's mode, and the container may run as any UID.
RUN install -d -m 1777 /var/lib/beliefwatch /srv/agent
ENV PATH=/opt/beliefwatch/bin:/usr/local/bin:/usr/bin:/bin BELIEFWATCH_FACT_MODEL=/opt/beliefwatch/fact-model
USER 1000:1000
WORKDIR /var/lib/beliefwatch
ENTRYPOINT ["beliefwatch"]
CMD ["run"]
