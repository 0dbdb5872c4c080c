# What each Karpenter version needs, from the CloudFormation template and the compatibility matrix of
# aws/karpenter-provider-aws. `since` is the first version that has a row, and `before` the first that does not.
# To support a new version, add it to `versions`, and add or end the rows that it changes, here and in controller_policy.yaml.

versions:
  - {version: "0.33", oldest_kubernetes: "1.23", newest_kubernetes: "1.28"}
  - {version: "0.34", oldest_kubernetes: "1.23", newest_kubernetes: "1.29"}
  - {version: "0.35", oldest_kubernetes: "1.23", newest_kubernetes: "1.29"}
  - {version: "0.36", oldest_kubernetes: "1.23", newest_kubernetes: "1.29"}
  - {version: "0.37", oldest_kubernetes: "1.23", newest_kubernetes: "1.30"}
  - {version: "1.0", oldest_kubernetes: "1.25", newest_kubernetes: "1.31", newest_needs: "1.0.5"}
  - {version: "1.1", oldest_kubernetes: "1.25", newest_kubernetes: "1.31"}
  - {version: "1.2", oldest_kubernetes: "1.25", newest_kubernetes: "1.32"}
  - {version: "1.3", oldest_kubernetes: "1.25", newest_kubernetes: "1.32"}
  - {version: "1.4", oldest_kubernetes: "1.25", newest_kubernetes: "1.32"}
  - {version: "1.5", oldest_kubernetes: "1.26", newest_kubernetes: "1.33"}
  - {version: "1.6", oldest_kubernetes: "1.26", newest_kubernetes: "1.34"}
  - {version: "1.7", oldest_kubernetes: "1.26", newest_kubernetes: "1.34"}
  - {version: "1.8", oldest_kubernetes: "1.26", newest_kubernetes: "1.34", avoid: "1.8.4"}
  - {version: "1.9", oldest_kubernetes: "1.26", newest_kubernetes: "1.35"}
  - {version: "1.10", oldest_kubernetes: "1.26", newest_kubernetes: "1.35"}
  - {version: "1.11", oldest_kubernetes: "1.26", newest_kubernetes: "1.35"}
  - {version: "1.12", oldest_kubernetes: "1.26", newest_kubernetes: "1.35"}
  - {version: "1.13", oldest_kubernetes: "1.26", newest_kubernetes: "1.36"}
  - {version: "1.14", oldest_kubernetes: "1.26", newest_kubernetes: "1.36"}
  # These two have the permissions of 1.14. No change was found, but their templates have not been compared.
  - {version: "1.15", oldest_kubernetes: "1.26", newest_kubernetes: "1.37"}
  - {version: "1.16", oldest_kubernetes: "1.26", newest_kubernetes: "1.37"}

node_policies:
  - {name: AmazonEKSWorkerNodePolicy}
  - {name: AmazonEC2ContainerRegistryReadOnly, before: "1.4"}
  - {name: AmazonEC2ContainerRegistryPullOnly, since: "1.4"}

events:
  - {key: health_event, name: HealthEvent, source: aws.health, detail_type: AWS Health Event}
  - {key: spot_interrupt, name: SpotInterrupt, source: aws.ec2, detail_type: EC2 Spot Instance Interruption Warning}
  - {key: instance_rebalance, name: InstanceRebalance, source: aws.ec2, detail_type: EC2 Instance Rebalance Recommendation}
  - {key: instance_state_change, name: InstanceStateChange, source: aws.ec2, detail_type: EC2 Instance State-change Notification}
  - key: capacity_reservation_interruption
    name: CapacityReservation
    source: aws.ec2
    detail_type: EC2 Capacity Reservation Instance Interruption Warning
    since: "1.10"
