# From the top of the repository:
#   docker build -f examples/kubernetes/Dockerfile -t gomca-heat .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -o /out/ ./cmd/mcarun ./cmd/mcainfo ./examples/heat

FROM debian:bookworm-slim
# The operator mounts one key for the job, in a directory that others may write to, and gives no known_hosts.
RUN apt-get update \
 && apt-get install -y --no-install-recommends openssh-client openssh-server \
 && rm -rf /var/lib/apt/lists/* \
 && mkdir -p /run/sshd \
 && echo 'StrictModes no' >/etc/ssh/sshd_config.d/mpi.conf \
 && printf 'StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n' >/etc/ssh/ssh_config.d/mpi.conf
COPY --from=build /out/ /usr/local/bin/
WORKDIR /tmp
