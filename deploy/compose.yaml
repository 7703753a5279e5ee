# Put POSTGRES_PASSWORD (letters and digits) and PREGAO_PUBLIC_URL in deploy/.env, then:
#   docker compose -f deploy/compose.yaml up -d --build
#   docker compose -f deploy/compose.yaml run --rm migrate token owner --link
# To back up, and take the file out of its volume:
#   docker compose -f deploy/compose.yaml exec worker pregao backup
#   docker compose -f deploy/compose.yaml cp worker:/data/backups .
name: pregao

x-pregao: &pregao
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  stop_grace_period: 20s
  init: true
  volumes: ["home:/data"] # The secret key, and backups.
  env_file: .env # Any other setting of docs/operating.md may go there too.
  environment:
    DATABASE_URL: postgres://pregao:${POSTGRES_PASSWORD:?}@postgres/pregao
    REDIS_URL: redis://redis
    PREGAO_PUBLIC_URL: ${PREGAO_PUBLIC_URL:?}
    PREGAO_PROXIES: 172.30.0.0/24
    PREGAO_METRICS: 0.0.0.0:9100
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_started }

services:
  migrate:
    <<: *pregao
    command: migrate
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }
  web:
    <<: *pregao
    deploy: { replicas: 2 }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/api/ready')"]
  worker:
    <<: *pregao
    command: worker
    deploy: { replicas: 2 }
  runner:
    <<: *pregao
    command: runner
  stream:
    <<: *pregao
    command: stream
  proxy:
    image: nginx:stable
    restart: unless-stopped
    ports: ["${PREGAO_LISTEN:-127.0.0.1:8000}:80"]
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      - ./proxy.conf:/etc/nginx/pregao/proxy.conf:ro
  postgres:
    image: postgres:18
    restart: unless-stopped
    command: postgres -c max_connections=1200
    environment: { POSTGRES_USER: pregao, POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?}" }
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, pregao]
      interval: 2s
      retries: 30
  redis:
    image: redis:8
    restart: unless-stopped
    command: redis-server --save ""

networks:
  default:
    ipam:
      config: [{ subnet: 172.30.0.0/24 }]

volumes:
  home:
  postgres:
