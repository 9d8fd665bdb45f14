# docker compose up -d                  the watcher and the meta-watcher; copy deploy/env.example to .env
# docker compose --profile demo up -d   with no .env: demo agents, Prometheus, Alertmanager and Grafana
# See docs/deploy.md.
name: beliefwatch

x-service: &service
  restart: unless-stopped
  # The host's network, so that a gateway on its loopback can be reached. Every port is on loopback.
  network_mode: host
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # the default driver never rotates

x-beliefwatch: &beliefwatch
  <<: *service
  pull_policy: build # at each `up`, from the cache if nothing changed
  build: {context: ., dockerfile: deploy/Dockerfile}
  user: ${BELIEFWATCH_USER:-1000:1000}
  init: true
  read_only: true
  tmpfs: [/tmp]
  # Hanging up on a nudge can kill the agent's run, so sends get a minute to finish.
  stop_grace_period: 90s

# Your folders keep their paths in the container, so one config serves there and on the host.
x-watching: &watching
  <<: *beliefwatch
  environment:
    BELIEFWATCH_CONFIG: ${BELIEFWATCH_DIR:-/etc/beliefwatch}/beliefwatch.yaml
    HOME: ${HOME}
  env_file:
    - {path: "${BELIEFWATCH_DIR:-./deploy/demo}/beliefwatch.env", required: false}
  volumes:
    - ${BELIEFWATCH_DIR:-./deploy/demo}:${BELIEFWATCH_DIR:-/etc/beliefwatch}
    - ${AGENT_DIR:-demo-agents}:${AGENT_DIR:-/srv/agent}:ro
    - state:/var/lib/beliefwatch
    - /etc/localtime:/etc/localtime:ro # the image has no such file or link, so nothing is covered

# Healthy means that a drill came through, not that the daemon says so.
x-drill: &drill
  test: [CMD, beliefwatch, meta, --once]
  interval: 5m
  timeout: 3m
  retries: 2

x-replica: &replica
  <<: *beliefwatch
  profiles: [postgres]
  build: {context: ., dockerfile: deploy/Dockerfile, args: {EXTRA: postgres}}
  command: [run]
  healthcheck: *drill
  depends_on:
    postgres: {condition: service_healthy}
  volumes:
    - ${BELIEFWATCH_FLEET_DIR:-./deploy/postgres}:/etc/beliefwatch:ro
    - replicas:/var/lib/beliefwatch

x-replica-environment: &replica-environment
  BELIEFWATCH_CONFIG: /etc/beliefwatch/beliefwatch.yaml
  PGPASSWORD: ${POSTGRES_PASSWORD:-}

services:
  watcher:
    <<: *watching
    command: [run]
    healthcheck: *drill

  meta:
    <<: *watching
    command: [meta]

  demo-agent:
    <<: *beliefwatch
    profiles: [demo]
    entrypoint: [python, /etc/beliefwatch/agent.py]
    command: [/srv/agent, --port=9780]
    volumes:
      - ./deploy/demo:/etc/beliefwatch:ro
      - demo-agents:/srv/agent

  prometheus:
    <<: *service
    profiles: [demo]
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=127.0.0.1:9090
      - --web.external-url=http://127.0.0.1:9090
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  alertmanager:
    <<: *service
    profiles: [demo]
    image: prom/alertmanager:v0.28.1
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --web.listen-address=127.0.0.1:9093
      - --web.external-url=http://127.0.0.1:9093
      - --cluster.listen-address=
    volumes:
      - ./deploy/alertmanager:/etc/alertmanager:ro
      - alertmanager:/alertmanager

  grafana:
    <<: *service
    profiles: [demo]
    image: grafana/grafana:12.1.0
    environment:
      GF_SERVER_HTTP_ADDR: 127.0.0.1
      GF_SERVER_HTTP_PORT: 3000
      # Anyone on this machine may look. There is no admin, so no default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/beliefwatch.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro

  postgres:
    profiles: [postgres]
    image: postgres:17
    restart: unless-stopped
    logging: {driver: local}
    environment:
      POSTGRES_USER: beliefwatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-} # it refuses to start without one
    ports: ["127.0.0.1:9790:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP: while it is being set up, the server answers on its socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=beliefwatch]
      interval: 5s
      retries: 12

  # Every other port, which leaves each replica's next one to a meta-watcher.
  replica-1:
    <<: *replica
    environment: {<<: *replica-environment, REPLICA: 1, PORT: 9791}
  replica-2:
    <<: *replica
    environment: {<<: *replica-environment, REPLICA: 2, PORT: 9793}
  replica-3:
    <<: *replica
    environment: {<<: *replica-environment, REPLICA: 3, PORT: 9795}

volumes:
  state:
  demo-agents:
  prometheus:
  alertmanager:
  postgres:
  replicas:
