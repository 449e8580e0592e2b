# Neo4j, and a job that runs at start-up and then every night:
#   export NEO4J_PASSWORD=...    # 8 characters or more
#   docker compose -f docker/compose.yaml up --build
name: graphcomm

services:
  neo4j:
    image: neo4j:5.26-community
    # NEO4J_AUTH cannot carry a password that holds a slash, and the image then prints it. The image also takes
    # any other NEO4J_ variable for a setting.
    command:
      - sh
      - -c
      - neo4j-admin dbms set-initial-password -- "$$INITIAL_PASSWORD" && unset INITIAL_PASSWORD && exec neo4j console
    environment:
      INITIAL_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 characters or more}
      NEO4J_dbms_usage__report_enabled: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - data:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://localhost:7474"]
      interval: 5s
      retries: 60
    restart: unless-stopped

  enrich:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: graphcomm
    pull_policy: build
    entrypoint: [daily.sh, "${GRAPHCOMM_AT:-02:00}", entrypoint.sh]
    command: [enrich, job.toml, --json]
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
    volumes:
      - ./job.toml:/jobs/job.toml:ro
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 20s
    depends_on:
      neo4j:
        condition: service_healthy
    restart: unless-stopped

volumes:
  data:
