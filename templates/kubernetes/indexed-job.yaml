# Takes one goal to many repositories, with a pod for each. See docs/many-repositories.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: pawl-repositories
data:
  # "URL" or "URL BRANCH". Keep the order while the Job runs.
  list: |
    https://github.com/example/shop.git
    https://github.com/example/billing.git
    https://github.com/example/search.git develop
---
apiVersion: batch/v1
kind: Job
metadata:
  name: pawl-sweep
spec:
  completionMode: Indexed
  # The number of repositories in the list.
  completions: 3
  parallelism: 10
  # The waits between these retries add up to more than a lease lasts.
  backoffLimitPerIndex: 8
  podFailurePolicy:
    rules:
      # An eviction is no fault of the run's.
      - action: Ignore
        onPodConditions:
          - { type: DisruptionTarget, status: "True" }
      # 3 ceiling, 4 stuck, 5 needs a person: another try would not help.
      - action: FailIndex
        onExitCodes: { containerName: pawl, operator: In, values: [3, 4, 5] }
      # 1 broken, 2 refused (as while a dead worker's lease lasts), 130 and 143 interrupted, 137 killed.
      - action: Count
        onExitCodes: { containerName: pawl, operator: In, values: [1, 2, 130, 137, 143] }
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      # Time to commit the attempt, push it and give up the lease.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: pawl
          image: registry.example.com/pawl-worker:0.1.0
          args: [make the checks pass, --pr, --max-cost, "5", --max-time, 2h]
          env:
            # The same for every retry, so a retry goes on with the run and its spend.
            - name: RUN_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/job-name']
            - name: REPOSITORIES
              value: /etc/pawl/list
          envFrom:
            - secretRef: { name: pawl }
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: repositories, mountPath: /etc/pawl, readOnly: true }
      volumes:
        - name: repositories
          configMap: { name: pawl-repositories }
