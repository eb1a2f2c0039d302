# Keeps the kubelet's and containerd's data on the persistent disk. Nothing here formats it.
# cloud-init runs all commands as one script, so `exit` stops the node from joining without its disk.
mkdir -p /persistent
if ! mountpoint -q /persistent && ! mount LABEL=persistent /persistent; then
  echo "the persistent disk is not mounted" >&2
  exit 1
fi
systemctl stop containerd.service
for folder in kubelet containerd; do
  mkdir -p "/persistent/$folder" "/var/lib/$folder"
  if ! mountpoint -q "/var/lib/$folder"; then
    mount --bind "/persistent/$folder" "/var/lib/$folder" || exit 1
  fi
done
