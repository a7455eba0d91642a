# Build from the repository's root: docker build --file server/docker/Dockerfile .
FROM rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /built

FROM debian:bookworm-slim
# git is for `since`, and curl for the health check.
RUN apt-get update && apt-get install --yes --no-install-recommends curl git && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 utf && install --directory --owner utf /app /app/.utf
COPY --from=build /built/bin/utf /usr/local/bin/utf
USER 1000
WORKDIR /app
EXPOSE 8765
# The token goes through a pipe, and so shows in no list of processes.
HEALTHCHECK CMD printf 'Authorization: Bearer %s' "${UTF_TOKEN:-$(cat ~/.config/utf/token)}" | curl --fail --silent --header @- http://127.0.0.1:8765/health
ENTRYPOINT ["utf"]
# A shared server runs no project's code and probes no host, unless it is started with those toolsets.
CMD ["mcp", "--transport", "http", "--host", "0.0.0.0", "--port", "8765", "--root", ".", "--toolsets", "check,generate,registry,design"]
