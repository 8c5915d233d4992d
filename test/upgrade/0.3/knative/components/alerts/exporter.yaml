apiVersion: apps/v1
kind: Deployment
metadata:
  name: poolwarden-exporter
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: exporter
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: exporter
  template:
    metadata:
      labels:
        app.kubernetes.io/component: exporter
    spec:
      serviceAccountName: poolwarden-exporter
      enableServiceLinks: false
      containers:
        - name: exporter
          image: poolwarden
          args: [exporter]
          ports:
            - { name: metrics, containerPort: 8080 }
          resources:
            requests: { cpu: 10m, memory: 100Mi }
            limits: { memory: 256Mi }
          readinessProbe:
            httpGet: { path: /health/readiness, port: metrics }
          livenessProbe:
            httpGet: { path: /health/liveness, port: metrics }
            # It listens only after its first reading of the cluster.
            initialDelaySeconds: 60
            periodSeconds: 30
            timeoutSeconds: 10
          # No user is named: OpenShift gives one from the namespace's range.
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
---
apiVersion: v1
kind: Service
metadata:
  name: poolwarden-exporter
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: exporter
spec:
  selector:
    app.kubernetes.io/component: exporter
  ports:
    - { name: metrics, port: 8080, targetPort: metrics }
