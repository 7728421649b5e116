#!/bin/sh
# Make the sandbox's base image from a Debian mirror, for a host that can reach no image registry.
# Usage, as root: make-base.sh [MIRROR]. It does nothing if the image is there.
set -eu

image=lab-bench-base:bookworm
mirror=${1:-http://deb.debian.org/debian}

fail() {
    echo "make-base.sh: $1" >&2
    exit 2
}

docker version >/dev/null 2>&1 || fail "no Docker engine answers. Install Docker, or start it."
if docker image inspect "$image" >/dev/null 2>&1; then
    echo "$image is already there."
    exit 0
fi
[ "$(id -u)" = 0 ] || fail "debootstrap needs root. Run this script with sudo."
command -v debootstrap >/dev/null || fail "debootstrap is missing. Install it: apt-get install debootstrap"

work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
trap 'exit 130' INT TERM

debootstrap --variant=minbase bookworm "$work/root" "$mirror"
rm -rf "$work"/root/var/cache/apt/archives/*.deb "$work"/root/var/lib/apt/lists/*_*
# Through a file, because a pipe would import half an archive if tar failed.
tar -C "$work/root" -cf "$work/root.tar" .
docker import "$work/root.tar" "$image"
