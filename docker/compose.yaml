# Neo4j, and a daily `bouton refresh`. docs/operations.md says how to use it.
name: bouton

services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    stop_grace_period: 5m
    ports:
      - 127.0.0.1:${BOUTON_HTTP_PORT:-7474}:7474
      - 127.0.0.1:${BOUTON_BOLT_PORT:-7687}:7687
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?choose a password of 8 characters or more}
      NEO4J_server_bolt_advertised__address: localhost:${BOUTON_BOLT_PORT:-7687}
      NEO4J_server_memory_heap_max__size: ${BOUTON_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${BOUTON_PAGE_CACHE:-2g}
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    volumes:
      - data:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://localhost:7474"]
      interval: 5s
      start_period: 10m

  # Runs one command: docker compose run --rm bouton status
  bouton: &bouton
    profiles: [command]
    build:
      context: ..
      dockerfile: docker/Dockerfile
    init: true
    user: ${BOUTON_USER:-1000:1000}
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?choose a password of 8 characters or more}
      BOUTON_REFRESH_AT: ${BOUTON_REFRESH_AT:-03:00}
      TINI_KILL_PROCESS_GROUP: "1"  # so that stopping reaches bouton, and not only its shell
    volumes:
      - type: bind
        source: ${BOUTON_WORKSPACE:?name the workspace by its full path}
        target: /workspace

  refresh:
    <<: *bouton
    profiles: []
    entrypoint: [refresh-daily]
    restart: unless-stopped
    stop_grace_period: 1m

  # Sets the accounts aside, so that Neo4j takes NEO4J_PASSWORD at its next start. Stop it first.
  reset-password:
    profiles: [command]
    image: neo4j:5.26-community
    network_mode: none
    entrypoint: [sh, /reset-password, /data]
    volumes:
      - data:/data
      - ./reset-password:/reset-password:ro

volumes:
  data:
