#!/bin/sh
# Installs one release of kubelet and kubeadm: both, or on any failure neither.
set -eu
version=$1

case $(uname -m) in
  aarch64 | arm64) arch=arm64 ;;
  x86_64 | amd64) arch=amd64 ;;
  *) arch=$(uname -m) ;;
esac

if [ "$(kubelet --version 2>/dev/null)" = "Kubernetes $version" ] &&
  [ "$(kubeadm version --output short 2>/dev/null)" = "$version" ]; then
  exit 0
fi

# Beside the programs, so that each move is atomic.
staging=$(mktemp -d /usr/bin/.kubernetes.XXXXXX)
trap 'rm -rf "$staging"' EXIT
for program in kubelet kubeadm; do
  curl -fsSL --retry 3 --connect-timeout 15 --max-time 300 -o "$staging/$program" \
    "https://dl.k8s.io/release/$version/bin/linux/$arch/$program"
  chmod 755 "$staging/$program"
done
"$staging/kubelet" --version
"$staging/kubeadm" version
mv "$staging/kubelet" "$staging/kubeadm" /usr/bin/
