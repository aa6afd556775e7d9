"""The daemon: routes for jobs, chat, embeddings, webhooks and pairing."""
