# From the repository's root: docker build -f deploy/Dockerfile -t crosslore .
FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN CROSSLORE_PIE=1 cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 crosslore \
    && install -d -m 700 -o crosslore /data
COPY --from=build /source/target/release/crosslore /usr/local/bin/
USER 10001
ENV CROSSLORE_HOME=/data
WORKDIR /data
VOLUME /data
EXPOSE 7878
HEALTHCHECK CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:7878/readyz"]
ENTRYPOINT ["crosslore"]
CMD ["serve", "--listen", "0.0.0.0:7878"]
