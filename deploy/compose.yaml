# One node and PostgreSQL, on this machine's loopback. See docs/teams/server.md.
services:
  crosslore:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --listen, "0.0.0.0:7878", --allow-host, "${CROSSLORE_HOST:-localhost}"]
    environment:
      CROSSLORE_DB: postgres://crosslore:${POSTGRES_PASSWORD}@postgres/crosslore
    ports:
      - "127.0.0.1:7878:7878"
    volumes:
      - node:/data
    depends_on:
      postgres:
        condition: service_healthy
    cap_drop: [ALL]
    restart: unless-stopped
    stop_grace_period: 30s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: crosslore
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put a password of letters and digits in deploy/.env}
    volumes:
      - ledger:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, crosslore]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  ledger:
  node:
