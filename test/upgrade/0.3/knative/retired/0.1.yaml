# What release 0.1 installed, and an overlay of a later release may not. Release 0.1 put no version label on its
# objects, so they are named here. Never apply this file: the upgrade steps in docs/install.md delete by it.
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata: { name: kubelet-config, namespace: poolwarden }
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata: { name: numa-operator, namespace: poolwarden }
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata: { name: os-build, namespace: poolwarden }
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata: { name: os-build-machineosconfigs, namespace: poolwarden }
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata: { name: os-build-machineosconfigs-v1alpha1, namespace: poolwarden }
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata: { name: kubelet-config-configmaps, namespace: poolwarden }
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata: { name: kubelet-config-kubeletconfigs, namespace: poolwarden }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: poolwarden-kubelet-config-source, namespace: openshift-config-managed }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: poolwarden-kubelet-config-source, namespace: openshift-config-managed }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: poolwarden-kubelet-config-source }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: poolwarden-kubelet-config-source }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: poolwarden-status, namespace: poolwarden }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: poolwarden-status, namespace: poolwarden }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: poolwarden-status, namespace: poolwarden }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: poolwarden-status, namespace: poolwarden }
