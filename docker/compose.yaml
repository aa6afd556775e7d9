name: unbrowse

services:
  unbrowse:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    ports:
      - 127.0.0.1:7878:7878
    environment: # each is passed on if your shell or docker/.env sets it
      - UNBROWSE_PUBLIC_URL
      - UNBROWSE_API_KEY
      - UNBROWSE_VAULT_KEY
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
    volumes:
      - data:/data
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  data:
