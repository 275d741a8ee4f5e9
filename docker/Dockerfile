# Build from the repository's root: docker build -f docker/Dockerfile -t bouton .
FROM python:3.12-slim

RUN --mount=type=bind,target=/source pip install --no-cache-dir "/source[cluster,nwb]"
COPY --chmod=755 docker/refresh-daily /usr/local/bin/refresh-daily

# Any user can run this, so that the workspace's files keep their owner.
ENV HOME=/tmp NUMBA_CACHE_DIR=/tmp/numba
USER 1000:1000
WORKDIR /workspace
ENTRYPOINT ["bouton"]
