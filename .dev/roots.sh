# shellcheck shell=bash
# Minimal Debian 12 systems in build-roots, for .dev/image and .dev/prove. Everything here needs root.
work=$PWD/build-roots

# Runs a script as root inside a root. The mounts are private, and go when it ends.
inside() {
    # shellcheck disable=SC2016
    unshare --mount --fork sh -ec 'mount --rbind /dev "$1/dev"; mount -t proc proc "$1/proc"
        exec chroot "$1" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive sh -ec "$2"' - "$work/$1" "$2"
}

# Makes a fresh root of that name, in which apt can install. Debian is downloaded only for the first.
new_root() {
    if [[ ! -d $work/bare ]]; then
        rm -rf --one-file-system "$work/partial"
        mkdir -p "$work"
        debootstrap --variant=minbase bookworm "$work/partial" >&2
        mv "$work/partial" "$work/bare"
    fi
    rm -rf --one-file-system "${work:?}/$1"
    cp -a "$work/bare" "$work/$1"
    cp /etc/hosts /etc/resolv.conf "$work/$1/etc"
    inside "$1" 'apt-get update -qq'
}
