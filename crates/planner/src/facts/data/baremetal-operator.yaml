source: metal3-io/baremetal-operator, the fields of its API alone
provider: baremetal-operator
kinds:
  # Metal3 powers off or wipes a host for an edit, whatever runs on it, so no field has a rule.
  - kind: BareMetalHost
    group: metal3.io
    role: machine
    # The provider that claims a host writes much of its spec.
    filled: [""]
