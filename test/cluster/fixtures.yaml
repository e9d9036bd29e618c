apiVersion: v1
kind: Namespace
metadata:
  name: $SYSTEM
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: Namespace
metadata:
  name: $FIXTURES
  labels: {pod-security.kubernetes.io/enforce: privileged}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: postgres, namespace: $FIXTURES}
spec:
  selector: {matchLabels: {app: postgres}}
  template:
    metadata: {labels: {app: postgres}}
    spec:
      securityContext: {runAsUser: 999}
      terminationGracePeriodSeconds: 1
      containers:
        - name: postgres
          image: $POSTGRES_IMAGE
          env: [{name: PGDATA, value: /data/postgres}, {name: PGHOST, value: /tmp}]
          command:
            - bash
            - -ec
            - |
              initdb -E UTF8 --locale C --no-sync --pwfile <(echo sample-only)
              echo 'host all all all scram-sha-256' >>$PGDATA/pg_hba.conf
              exec postgres -c listen_addresses='*' -c unix_socket_directories=/tmp -c max_connections=400 -c fsync=off
          startupProbe: {exec: {command: [pg_isready]}, periodSeconds: 1, failureThreshold: 180}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, emptyDir: {}}]
---
apiVersion: v1
kind: Service
metadata: {name: postgres, namespace: $FIXTURES}
spec: {selector: {app: postgres}, ports: [{port: 5432}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: mariadb, namespace: $FIXTURES}
spec:
  selector: {matchLabels: {app: mariadb}}
  template:
    metadata: {labels: {app: mariadb}}
    spec:
      securityContext: {runAsUser: 999}
      terminationGracePeriodSeconds: 1
      # InnoDB cannot recover from a crash of the process that made its files.
      initContainers:
        - name: files
          image: $MARIADB_IMAGE
          command: [mariadbd, --no-defaults, --datadir=/data, --bootstrap]
          volumeMounts: [{name: data, mountPath: /data}]
      containers:
        - name: mariadb
          image: $MARIADB_IMAGE
          command: [mariadbd, --no-defaults, --datadir=/data, --socket=/tmp/socket, --skip-grant-tables, --skip-name-resolve]
          startupProbe: {tcpSocket: {port: 3306}, periodSeconds: 1, failureThreshold: 180}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, emptyDir: {}}]
---
apiVersion: v1
kind: Service
metadata: {name: mariadb, namespace: $FIXTURES}
spec: {selector: {app: mariadb}, ports: [{port: 3306}]}
---
# The image has no shell, and a container cannot kill or stop its own first process. This pod sees
# the node's processes, and has a container for each user whose processes tests signal.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: signals, namespace: $FIXTURES}
spec:
  selector: {matchLabels: {app: signals}}
  template:
    metadata: {labels: {app: signals}}
    spec:
      hostPID: true
      terminationGracePeriodSeconds: 1
      containers:
        - {name: dp, image: $POSTGRES_IMAGE, command: [sleep, infinity], securityContext: {runAsUser: 65532, runAsGroup: 65532}}
        - {name: postgres, image: $POSTGRES_IMAGE, command: [sleep, infinity], securityContext: {runAsUser: 999}}
