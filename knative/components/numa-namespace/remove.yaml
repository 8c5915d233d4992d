apiVersion: builtin
kind: PatchTransformer
metadata:
  name: remove-numa-namespace
patch: |
  $patch: delete
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: numa-namespace
