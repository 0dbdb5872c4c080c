-- name: ListResourcesHeldByOthers :many
-- What other enablements own, wherever a name of this cluster's could mean the same thing.
SELECT resources.key, enablements.kind, enablements.name, enablements.cluster_name, enablements.team, enablements.holder FROM resources
JOIN enablements ON enablements.id = resources.enablement_id
JOIN clusters ON clusters.id = enablements.cluster_id
WHERE clusters.account_id = @account_id AND enablements.id <> @enablement_id AND resources.sharing = 'exclusive'
  AND (clusters.id = @cluster_id OR resources.key LIKE 'iam.%' OR clusters.region = @region AND resources.key ~ '^(sqs|events|ec2)\.');
