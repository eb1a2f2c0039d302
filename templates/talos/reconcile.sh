# Creates one pool's TalosConfigTemplate once the control plane is there to join.
# Every value arrives in the environment, and none is ever evaluated.
set -eu

say() { printf '%s: %s\n' "$TEMPLATE_NAME" "$*"; }
fail() { say "$*" >&2; exit 1; }
indent() { printf '%s\n' "$2" | sed "s/^/$1/"; }
quoted() { printf "'%s'" "$(printf '%s' "$1" | sed "s/'/''/g")"; }

# Reads a field into $found, or says in $lacking why it can't.
need() {
  lacking="$2 in namespace $1"
  found=$(kubectl --namespace "$1" get "$2" --output "jsonpath={$3}") && [ -n "$found" ]
}

gather() {
  need "$NS" "service/$RELEASE" .spec.clusterIP && service_ip=$found &&
    need "$NS" "secret/$RELEASE-talos-ca" '.data.tls\.crt' && talos_ca=$found &&
    need "$NS" "secret/$RELEASE-ca" '.data.ca\.crt' && kubernetes_ca=$found &&
    need kube-system service/kube-dns .spec.clusterIP && dns_ip=$found &&
    need "$NS" "kamajicontrolplane/$RELEASE" .metadata.uid && owner=$found
}

# Prints a configuration with aliases filled in, keys sorted and comments gone.
# kubectl's errors may quote a secret, so they are dropped.
normal() {
  printf '%s\n' "apiVersion: v1" "kind: Draft" "metadata: {name: draft}" "inputs:" \
    "- &talos-token $(quoted "$TALOS_TOKEN")" "- &bootstrap-token $(quoted "$BOOTSTRAP_TOKEN")" \
    "- &cluster-id $(quoted "$CLUSTER_ID")" "- &cluster-secret $(quoted "$CLUSTER_SECRET")" \
    "- &talos-ca $(quoted "$talos_ca")" "- &kubernetes-ca $(quoted "$kubernetes_ca")" \
    "- &service-ip $(quoted "$service_ip")" "- &dns-ip $(quoted "$dns_ip")" \
    "config:" "$(indent '  ' "$1" | sed '/^  --- *$/d')" |
    kubectl patch --local --filename - --type merge --patch '{}' --output yaml 2>/dev/null |
    sed -n '/^config:/,/^[a-z]/s/^  //p'
}

# Prints the keys, never the values, of the lines that $1 has and $2 lacks.
keys_only_in() {
  printf '%s\n' "$1" | while IFS= read -r line; do
    case "$newline$2$newline" in *"$newline$line$newline"*) ;; *) printf '%s\n' "$line" ;; esac
  done | sed -n 's/^[ -]*\([A-Za-z][A-Za-z./-]*\):\( .*\)\{0,1\}$/\1/p'
}

live() {
  kubectl --namespace "$NS" get "talosconfigtemplate/$TEMPLATE_NAME" --ignore-not-found --output "jsonpath=$1"
}

newline='
'
tries=0
until gather; do
  tries=$((tries + 1))
  [ "$tries" -le 120 ] || fail "gave up after ten minutes of waiting for $lacking"
  say "waiting for $lacking"
  sleep 5
done

host=$RELEASE.$NS.svc
kubectl --namespace "$NS" patch "kamajicontrolplane/$RELEASE" --type merge \
  --patch "{\"spec\": {\"network\": {\"certSANs\": [\"$host\", \"$host.cluster.local\", \"$service_ip\"]}}}"

wanted=$(normal "$MACHINE_CONFIG")
[ -n "$wanted" ] || fail "kubectl could not read the machine configuration"

at=.spec.template.spec
settings=$(live "{$at.generateType} {$at.talosVersion}{$at.configPatches}{$at.strategicPatches}")
if [ -n "$settings" ]; then
  data=$(live "{$at.data}")
  data=$(normal "$data")
  if [ "$settings" = "none $TALOS_VERSION" ] && [ "$data" = "$wanted" ]; then
    say "the template is up to date"
    exit 0
  fi
  keys=$(
    [ "$settings" = "none $TALOS_VERSION" ] || echo talosVersion
    keys_only_in "$wanted" "$data"
    keys_only_in "$data" "$wanted"
  )
  keys=$(printf '%s\n' "$keys" | sort -u | tr '\n' ' ')
  [ "$ON_DIFFERENCE" = recreate ] || fail "the live TalosConfigTemplate differs from the values," \
    "and is immutable. Keys that differ: ${keys% }. Undo the change, or set nodeUpdates on the" \
    "group, or delete the template so that this Job makes it anew for machines created from then on."
  say "recreating the template; keys that differ: $keys"
  kubectl --namespace "$NS" delete "talosconfigtemplate/$TEMPLATE_NAME" --wait=false
fi

printf '%s\n' "apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3" "kind: TalosConfigTemplate" \
  "metadata:" "  name: $(quoted "$TEMPLATE_NAME")" "  ownerReferences:" \
  "  - {kind: KamajiControlPlane, name: $(quoted "$RELEASE"), uid: $(quoted "$owner"), controller: true," \
  "    blockOwnerDeletion: true, apiVersion: controlplane.cluster.x-k8s.io/v1alpha1}" \
  "spec:" "  template:" "    spec:" "      talosVersion: $(quoted "$TALOS_VERSION")" \
  "      generateType: none" "      data: |" "$(indent '        ' "$wanted")" |
  kubectl --namespace "$NS" create --filename -
