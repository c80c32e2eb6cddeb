# A public site on one machine; see docs/deploying.md. DOMAIN and POSTGRES_PASSWORD go in a file named .env.
name: paintjury

x-site: &site
  build: .
  restart: unless-stopped
  init: true
  environment:
    PAINTJURY_URL: https://${DOMAIN:?Set DOMAIN in .env}
    DATABASE_URL: postgresql://paintjury:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@database/paintjury
    CELERY_BROKER_URL: redis://broker/0
  volumes:
    - home:/data
    - cache:/cache
  depends_on:
    database:
      condition: service_healthy
    broker:
      condition: service_started

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      DOMAIN: ${DOMAIN}
      SITE: web:8000
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

  web:
    <<: *site
    command: serve --host 0.0.0.0 --no-worker
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 30s

  worker:
    <<: *site
    command: worker --queue cpu

  gpu-worker:
    <<: *site
    profiles: [gpu]
    build:
      context: .
      args:
        EXTRAS: server,curation,metrics,generation
    command: worker --queue gpu
    shm_size: 2gb
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: all, capabilities: [gpu] }

  # In place of gpu-worker, on a machine with no GPU.
  scorer:
    <<: *site
    profiles: [cpu]
    build:
      context: .
      args:
        EXTRAS: server,curation,metrics
    command: worker --queue gpu

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: paintjury
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username paintjury
      interval: 5s

  broker:
    image: redis:7
    restart: unless-stopped

volumes:
  cache:
  certificates:
  database:
  home:
