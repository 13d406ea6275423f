# The image of packaging/image, built from source by a container engine:
#   docker build -f Containerfile -t localhost/speedd .
#   podman build --format docker -t localhost/speedd .
FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --profile dist --locked --bins \
 && packaging/image --binaries target/dist --root /image \
 && mv /image/var/lib/speedd /state

FROM scratch
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /state /var/lib/speedd
USER 65532:65532
ENV PATH=/usr/bin container=oci SPEEDD_SERVER__STATE_DIR=/var/lib/speedd SPEEDD_SERVER__CONTROL_SOCKET=/dev/shm/speedd/control.sock
EXPOSE 8989/tcp 8989/udp
VOLUME /var/lib/speedd
HEALTHCHECK --interval=30s --timeout=10s CMD ["speedctl", "status", "--alive"]
CMD ["speedd"]
