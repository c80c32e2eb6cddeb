# The site, by default without torch. For a worker that scores and generates:
#   docker build --build-arg EXTRAS=server,curation,metrics,generation .
FROM python:3.11-slim-bookworm

ARG EXTRAS=server,curation
# torch.compile needs a compiler. torch brings its own CUDA libraries.
# hadolint ignore=DL3008
RUN case "$EXTRAS" in *generation*) \
      apt-get update && apt-get install -y --no-install-recommends g++ && rm -rf /var/lib/apt/lists/* ;; \
    esac

COPY . /src
RUN pip install --no-cache-dir --constraint /src/requirements.txt "/src[$EXTRAS]" \
    && useradd --create-home --uid 1000 paintjury \
    && install -d -o paintjury -m 700 /data /cache

USER 1000
ENV PAINTJURY_HOME=/data PAINTJURY_CACHE=/cache/paintjury XDG_CACHE_HOME=/cache PYTHONUNBUFFERED=1
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["paintjury"]
CMD ["serve", "--host", "0.0.0.0"]
