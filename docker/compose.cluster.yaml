# Three nodes on PostgreSQL, behind nginx. Put POSTGRES_PASSWORD, UNBROWSE_VAULT_KEY and UNBROWSE_API_KEY in docker/.env.
name: unbrowse-cluster

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: unbrowse
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=unbrowse]
      interval: 5s
    restart: unless-stopped

  node:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    deploy:
      replicas: 3
    environment:
      - UNBROWSE_DATABASE_URL=postgresql://unbrowse@postgres/unbrowse
      - PGPASSWORD=${POSTGRES_PASSWORD:?}
      - UNBROWSE_VAULT_KEY=${UNBROWSE_VAULT_KEY:?}
      - UNBROWSE_API_KEY=${UNBROWSE_API_KEY:?}
      - UNBROWSE_PUBLIC_URL
      - UNBROWSE_ALLOW_HOSTS
      - UNBROWSE_PROVIDER
      - UNBROWSE_MODEL
      - UNBROWSE_ANTHROPIC_KEY
      - UNBROWSE_OPENAI_KEY
      - UNBROWSE_OPENAI_URL
      - UNBROWSE_XAI_KEY
      - UNBROWSE_VOYAGE_KEY
      - UNBROWSE_GROQ_KEY
      - UNBROWSE_OLLAMA_URL
    depends_on:
      postgres:
        condition: service_healthy
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

  proxy:
    image: nginx:1.28 # from 1.27.3, it follows nodes that come and go
    ports:
      - 127.0.0.1:7878:7878
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
    depends_on: [node]
    restart: unless-stopped

volumes:
  data:
