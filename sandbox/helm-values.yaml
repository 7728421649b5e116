# For `-T sandbox=k8s`: values for the chart that comes with inspect-k8s-sandbox.
# lab-bench puts the image's full name in both containers.
automountServiceAccountToken: false

services:
  default:
    image: lab-bench-sandbox
    imagePullPolicy: IfNotPresent
    runtimeClassName: gvisor
    networkIsolated: true
    # As the first process, and ignoring signals, this survives an agent that kills all it can.
    command: [/bin/bash, -c, "trap '' {1..16} {18..31}; while :; do sleep 3600; done"]
    workingDir: /home/user
    env:
      - {name: HOME, value: /home/user}
    securityContext:
      runAsUser: 1000
      runAsGroup: 1000
      runAsNonRoot: true
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
      seccompProfile: {type: RuntimeDefault}
    resources:
      requests: {memory: 1Gi, cpu: 250m}
      limits: {memory: 4Gi, cpu: "2", ephemeral-storage: 16Gi}
    volumes:
      - {name: workspace, emptyDir: {}}
      - {name: documents, emptyDir: {}}
      - {name: inbox, emptyDir: {}}
      - {name: sources-state, emptyDir: {}}
    volumeMounts:
      - {name: workspace, mountPath: /home/user}
      - {name: documents, mountPath: /home/user/documents, readOnly: true}
      - {name: inbox, mountPath: /lab-inbox}

# Every command in the agent's container runs as the agent, so none of them may write to documents/.
# This container unpacks the first archive left in the inbox, before the agent starts, and never another.
extraContainers:
  - name: sources
    image: lab-bench-sandbox
    imagePullPolicy: IfNotPresent
    command:
      - /bin/sh
      - -c
      - |
        cd /lab-inbox
        if [ ! -e /state/used ]; then
          until [ -e sources.ready ]; do sleep 0.2; done
          : >/state/used
          tar -x --no-same-owner -f sources.ready -C /documents 2>sources.errors
          echo $? >sources.draft
          rm -f sources.ready
          mv sources.draft sources.status
        fi
        exec sleep infinity
    securityContext:
      runAsUser: 1001
      runAsGroup: 1001
      runAsNonRoot: true
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
      seccompProfile: {type: RuntimeDefault}
    resources:
      requests: {memory: 32Mi, cpu: 10m}
      limits: {memory: 256Mi, cpu: "1"}
    volumeMounts:
      - {name: documents, mountPath: /documents}
      - {name: inbox, mountPath: /lab-inbox}
      - {name: sources-state, mountPath: /state}
