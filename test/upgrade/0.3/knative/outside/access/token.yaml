# Kubernetes puts a token into this Secret. It is valid until the Secret is deleted.
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: poolwarden-mcd-pod-token
  namespace: poolwarden
  annotations:
    kubernetes.io/service-account.name: poolwarden-mcd-pod
