# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: mcd-pod
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: mcd-pod
    networking.knative.dev/visibility: cluster-local
    function.knative.dev: 'true'
    function.knative.dev/name: mcd-pod
    function.knative.dev/runtime: typescript
spec:
  template:
    metadata:
      labels:
        app.kubernetes.io/component: mcd-pod
      annotations:
        autoscaling.knative.dev/max-scale: '2'
    spec:
      serviceAccountName: poolwarden-mcd-pod
      timeoutSeconds: 300
      containers:
        - image: poolwarden
          args:
            - serve
            - mcd-pod
          env:
            - name: LOG_LEVEL
              value: info
          resources:
            requests:
              cpu: 50m
              memory: 100Mi
            limits:
              memory: 512Mi
          readinessProbe:
            httpGet:
              path: /health/readiness
          livenessProbe:
            httpGet:
              path: /health/liveness
            periodSeconds: 30
            timeoutSeconds: 10
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            seccompProfile:
              type: RuntimeDefault
