# Watches this home's line to a speedd elsewhere. The charts are at http://THIS-HOST:8989/admin.
services:
  speedd:
    image: localhost/speedd
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    # So that the first hop is your router, and not the container's bridge.
    network_mode: host
    environment:
      TZ: Europe/Berlin
      SPEEDD_WATCH__SERVERS: https://speed.example.com/
      # `docker run --rm -it localhost/speedd speedctl hash-password` prints the value.
      SPEEDD_ADMIN__PASSWORD_HASH: ""
    volumes: ["state:/var/lib/speedd"]
volumes:
  state:
