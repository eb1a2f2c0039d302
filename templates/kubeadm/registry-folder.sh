# Points containerd at the folder of registry settings, in whichever format its file has.
config=/etc/containerd/config.toml
mkdir -p /etc/containerd
[ -s "$config" ] || containerd config default >"$config"
case $(sed -n 's/^ *version *= *\([0-9]*\).*/\1/p' "$config" | head -n 1) in
  "" | 1) plugin=cri ;;
  2) plugin=io.containerd.grpc.v1.cri ;;
  *) plugin=io.containerd.cri.v1.images ;;
esac
awk -v plugin="$plugin" -v setting='config_path = "/etc/containerd/certs.d"' '
  /^[ \t]*\[.*\][ \t]*(#.*)?$/ {
    table = $0
    gsub(/[ \t"\047]|#.*/, "", table)
    inside = table ~ /^\[plugins\.(cri|io\.containerd\.(grpc\.v1\.cri|cri\.v1\.images))\.registry\]$/
    if (table == "[plugins." plugin ".registry]") seen = 1
    print
    if (inside) print "  " setting
    next
  }
  !(inside && /^[ \t]*config_path[ \t]*=/) { print }
  END { if (!seen) printf "[plugins.\"%s\".registry]\n  %s\n", plugin, setting }
' "$config" >"$config.new" && mv "$config.new" "$config"
