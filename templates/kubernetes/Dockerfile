# A worker's image. Build it in a folder that holds this file, worker.sh and the tarball that `npm pack` makes of pawl.
FROM node:24-bookworm-slim

# Add whatever your repositories' checks need.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates gh git openssh-client tini \
  && rm -rf /var/lib/apt/lists/*
RUN git config --system credential.https://github.com.helper '!gh auth git-credential'

COPY pawl-*.tgz /tmp/pawl.tgz
RUN npm install --global /tmp/pawl.tgz && npm cache clean --force && rm /tmp/pawl.tgz
COPY worker.sh /usr/local/bin/pawl-worker
RUN chmod 755 /usr/local/bin/pawl-worker

# The image's user "node", by number so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /home/node
# tini passes SIGTERM on, and collects the processes that checks leave behind.
ENTRYPOINT ["tini", "--", "pawl-worker"]
