# From the repository's root: docker build -f deploy/Dockerfile -t kumpu-server .

FROM rust:1.93-bookworm AS build
WORKDIR /kumpu
COPY . .
RUN cargo build --locked --release -p kumpu-server-command \
 && install -s target/release/kumpu-server /kumpu-server

FROM debian:bookworm-slim
# The certificates are for a PostgreSQL that is reached over TLS.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl libstdc++6 \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 kumpu \
 && install -d -o kumpu /data
COPY --from=build /kumpu-server /usr/local/bin/
USER 10001
VOLUME /data
EXPOSE 28560/udp 28580/tcp
HEALTHCHECK CMD ["curl", "-fs", "http://127.0.0.1:28580/health"]
# The admin listens on the container's own network. Publish its port to the host's loopback alone.
ENTRYPOINT ["kumpu-server", "--data-dir", "/data"]
CMD ["run", "/game/game.kumpu", "--port", "28560", "--admin", "0.0.0.0:28580"]
