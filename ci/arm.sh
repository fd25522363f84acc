# shellcheck shell=bash
# Cross-building for 64-bit Arm. Sourced from the root of the tree, by test-arm and test-arm-pmu.

# shellcheck source=ci/packages.sh
source ci/packages.sh

arm_packages=$PWD/build-aarch64-packages

unpack_arm_packages() { unpack_sysroot "$arm_packages" arm64 "$@"; }

# configure_for_arm [-DNAME=VALUE...] gets what is missing, and configures build-aarch64/.
configure_for_arm() {
  install_packages cmake g++-aarch64-linux-gnu ninja-build qemu-user
  unpack_arm_packages "libboost-context$(preferred_boost_version)-dev" "${library_packages[@]}"
  # Nothing is timed under emulation, so each library is compiled as one file, which is quicker.
  cmake --preset aarch64 --log-level=WARNING -DTARE_UNTIMED=ON -DTARE_WORKLOADS=arm-loop "$@"
}

# add_to_initramfs FOLDER FILE copies the file to the same path under the folder. One from the sysroot
# goes where it would be installed. A program brings its shared libraries.
add_to_initramfs() {
  local folder=$1 file=$2 root=$arm_packages/root library
  install -D "$file" "$folder/${file#"$root"}"
  while read -r library; do
    library=${library#"$root"}
    [[ -e $folder$library ]] || install -D "$root$library" "$folder$library"
  done < <(qemu-aarch64 -L "$root" "$root/lib/ld-linux-aarch64.so.1" --list "$file" 2>/dev/null |
    sed -n 's#^\t\(.* => \)\?\(/.*\) (0x.*#\2#p')
}

# boot_arm 'QEMU_OPTIONS' 'COMMANDS' FILE... boots Debian's kernel in an emulated machine that has
# those files, BusyBox and no network device. It runs the commands there as root, in build-aarch64/,
# and fails if one of them does.
boot_arm() {
  local options file kernel root=$arm_packages/root machine=$PWD/build-aarch64/machine
  read -ra options <<<"$1"
  install_packages cpio qemu-system-arm
  unpack_arm_packages busybox-static linux-image-cloud-arm64
  kernel=$(printf '%s\n' "$root"/boot/vmlinuz-* | sort --version-sort | tail -n 1)

  rm -rf "$machine"
  mkdir -p "$machine"/root/{dev,proc,sys,tmp}
  for file in "$root/bin/busybox" "${@:3}"; do add_to_initramfs "$machine/root" "$file"; done
  printf 'cd %q\n%s\n' "$PWD/build-aarch64" "$2" >"$machine/root/commands"
  install /dev/stdin "$machine/root/init" <<'END'
#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t devtmpfs none /dev
mount -t proc none /proc
mount -t sysfs none /sys
mount -t tracefs none /sys/kernel/tracing
ln -s /proc/self/fd /dev/fd
ip link set lo up
export PATH=/bin:/usr/bin
# Through a pipe, so that programs see no terminal.
{ sh -eu /commands; echo "Exit status: $?"; } 2>&1 | cat
poweroff -f
END
  (cd "$machine/root" && find . | cpio --create --format=newc --owner=0:0 --quiet) >"$machine/initramfs"

  timeout --foreground 1h qemu-system-aarch64 -machine virt -cpu neoverse-n1 -m 4G "${options[@]}" \
    -nodefaults -nic none -display none -serial stdio -no-reboot -kernel "$kernel" \
    -initrd "$machine/initramfs" -append 'console=ttyAMA0 loglevel=1 panic=-1' </dev/null |
    sed --unbuffered 's/\r$//' | tee "$machine/console.log"
  grep -qx 'Exit status: 0' "$machine/console.log"
}
