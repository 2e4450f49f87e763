# A job for Kubeflow's mpi-operator. docs/clusters.md explains it.
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: heat
spec:
  slotsPerWorker: 2
  runPolicy:
    cleanPodPolicy: Running
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      template:
        spec:
          containers:
            - name: launcher
              image: gomca-heat # built from the Dockerfile beside this file
              imagePullPolicy: IfNotPresent
              # No -n: one rank for each slot in the operator's hostfile.
              command: [mcarun, --display-map, --mca, plm_launch_timeout, 5m, heat]
    Worker:
      replicas: 2
      template:
        spec:
          containers:
            # With no command, the operator runs sshd here.
            - name: worker
              image: gomca-heat
              imagePullPolicy: IfNotPresent
              resources:
                limits:
                  cpu: 2
                  memory: 1Gi
