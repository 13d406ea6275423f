# Builds the packages and the image for each architecture, and attaches them to a draft release.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    container:
      image: rust:1.95-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
  draft:
    needs: test
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install -y --no-install-recommends gh libc6-arm64-cross python3-venv qemu-user rpm
      - run: rustup target add aarch64-unknown-linux-gnu
      - run: packaging/build --target amd64
      - run: packaging/image --target amd64
      - run: packaging/build --target arm64
      - run: packaging/image --target arm64
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --title "$GITHUB_REF_NAME" target/packages/*
        env:
          GH_TOKEN: ${{ github.token }}
