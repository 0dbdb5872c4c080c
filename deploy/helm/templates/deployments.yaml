{{- range $part := list "api" "workers" }}
{{- $own := get $.Values $part }}
{{- $delay := int ($own.shutdownDelaySeconds | default 0) }}
{{- $scheme := ternary "HTTP" "HTTPS" (empty $own.tlsSecretName) }}
{{- $selector := include "fitout.selector" $ | fromYaml | merge (dict "app.kubernetes.io/component" $part) }}
{{- $labels := include "fitout.labels" $ | fromYaml | merge (dict "app.kubernetes.io/component" $part) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "fitout.name" $ }}-{{ $part }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  replicas: {{ $own.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- toYaml $labels | nindent 8 }}
      annotations: {{- merge (dict "checksum/config" (toYaml $.Values.config | sha256sum)) $own.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "fitout.serviceAccount" $ | quote }}
      # EKS mounts a token of its own for AWS, and Fitout needs none for the cluster that it runs in.
      automountServiceAccountToken: false
      # A Service named fitout would set FITOUT_ variables.
      enableServiceLinks: false
      # After the delay, calls and writes under way take up to 30 s to finish.
      terminationGracePeriodSeconds: {{ add $delay 40 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: fitout
          {{- with $.Values.image }}
          image: "{{ .repository }}{{ with .tag }}:{{ . }}{{ end }}{{ with .digest }}@{{ . }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            - serve
            - --only={{ $part }}
            - --listen=:8080
            - --metrics-listen=:9090
            - --config=/etc/fitout/config/config.yaml
            - --log-format=json
            - --log-level={{ $.Values.logLevel }}
            - --shutdown-delay={{ $delay }}s
            {{- if $own.tlsSecretName }}
            - --tls-cert=/etc/fitout/tls/tls.crt
            - --tls-key=/etc/fitout/tls/tls.key
            {{- end }}
          env:
            - name: FITOUT_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: {{ $.Values.database.secretName | quote }}, key: {{ $.Values.database.secretKey | quote }}}
            {{- if $.Values.keyFile.secretName }}
            - {name: FITOUT_KEY_FILE, value: /etc/fitout/key/key}
            {{- end }}
            # A pod that has missed its own role must not go on with the node's.
            - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
            {{- with $.Values.aws.region }}
            - {name: AWS_REGION, value: {{ quote . }}}
            {{- end }}
            {{- with $.Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          # A start includes the migrations, or the wait for another replica's.
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson $own.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/fitout/config, readOnly: true}
            {{- if $.Values.keyFile.secretName }}
            - {name: key, mountPath: /etc/fitout/key, readOnly: true}
            {{- end }}
            {{- if $own.tlsSecretName }}
            - {name: tls, mountPath: /etc/fitout/tls, readOnly: true}
            {{- end }}
            {{- with $.Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: config, configMap: {name: {{ include "fitout.name" $ }}}}
        {{- with $.Values.keyFile.secretName }}
        - {name: key, secret: {secretName: {{ quote . }}, items: [{key: {{ quote $.Values.keyFile.secretKey }}, path: key}]}}
        {{- end }}
        {{- with $own.tlsSecretName }}
        - {name: tls, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- with $.Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      topologySpreadConstraints:
        {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- toYaml $selector | nindent 14 }}
        {{- end }}
      {{- range $field, $value := pick $own "nodeSelector" "tolerations" "affinity" | merge (dict "imagePullSecrets" $.Values.image.pullSecrets "priorityClassName" $.Values.priorityClassName) }}
      {{- if $value }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "fitout.name" $ }}-{{ $part }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  maxUnavailable: {{ $own.maxUnavailable }}
  # While the database is down no pod is ready, which must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
{{- end }}
